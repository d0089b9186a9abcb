/** Texts must have their secrets masked already. */
export interface Alert {
  /** Names the cause, such as outage/shop. */
  key: string;
  title: string;
  cause: string;
  impact: string;
  /** What a person should do, or what Belay does next. */
  next: string;
  url?: string;
}

export interface Announcement {
  key: string;
  title: string;
  text: string;
  url?: string;
}

/** What a webhook receives. A repeat has the same `id`. */
export type Notice = { id: string } & (
  | ({ event: 'alert' } & Alert)
  | ({ event: 'recovery' | 'announcement' } & Announcement)
);

/** Slack refuses a header over 150 characters and a section over 3,000. */
function plain(text: string, limit: number): { type: 'plain_text'; text: string; emoji: false } {
  const signs = [...text];
  return {
    type: 'plain_text',
    text: text.length > limit ? `${signs.slice(0, limit / 2).join('')}…` : text,
    emoji: false,
  };
}

/** Words from a page travel as plain text, in which Slack reads no mention and no link. */
export function slackMessage(notice: Notice): object {
  const title = notice.event === 'recovery' ? `Recovered: ${notice.title}` : notice.title;
  const lines =
    notice.event === 'alert'
      ? [`Cause: ${notice.cause}`, `Impact: ${notice.impact}`, `Next: ${notice.next}`]
      : [notice.text];
  const link = notice.url && /^https?:\/\/[^\s<>|]+$/.test(notice.url) ? notice.url : undefined;
  if (notice.url && !link) lines.push(notice.url);
  return {
    text: title.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
    blocks: [
      { type: 'header', text: plain(title, 150) },
      ...lines.filter(Boolean).map((line) => ({ type: 'section', text: plain(line, 3000) })),
      ...(link ? [{ type: 'section', text: { type: 'mrkdwn', text: `<${link}>` } }] : []),
    ],
  };
}

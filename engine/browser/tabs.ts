// The pages of a context, which of them the steps act on, and the answers to their dialogs.
import type { BrowserContext, Dialog, Page } from 'playwright';
import { StepFailure } from './step-failure.js';

export class Tabs {
  /** In the order they were opened, closed ones included, so that a tab keeps its number. */
  readonly opened: Page[] = [];
  private readonly visited: Page[];

  constructor(
    context: BrowserContext,
    private readonly first: Page,
    onPage: (page: Page) => void,
    onDialog: (dialog: Dialog) => Promise<void>,
  ) {
    const add = (page: Page): void => {
      this.opened.push(page);
      onPage(page);
    };
    this.visited = [first];
    add(first);
    context.on('page', add);
    // The page may be gone before its dialog is answered.
    context.on('dialog', (dialog) => onDialog(dialog).catch(() => undefined));
  }

  /** When a tab closes itself, as a login popup does, the steps go on in the one before it. */
  get current(): Page {
    return this.visited.findLast((page) => !page.isClosed()) ?? this.first;
  }

  follow(page: Page): void {
    this.visited.push(page);
  }

  switchTo(index: number): void {
    const page = this.opened.at(index);
    if (!page || page.isClosed()) throw new StepFailure('navigation', `Tab ${index} is not open.`);
    this.follow(page);
  }

  async closeCurrent(): Promise<void> {
    if (this.opened.filter((page) => !page.isClosed()).length < 2) {
      throw new StepFailure('navigation', 'There is no other tab to go back to.');
    }
    await this.current.close();
  }

  /** Does something in a page that shares the session's cookies but is not one of its tabs. */
  async aside<T>(work: (page: Page) => Promise<T>): Promise<T> {
    const page = await this.first.context().newPage();
    this.opened.splice(this.opened.indexOf(page), 1);
    try {
      return await work(page);
    } finally {
      await page.close().catch(() => undefined);
    }
  }
}

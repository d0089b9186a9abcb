export const PAGE_STYLE = `
:root { color-scheme: light dark; --page: light-dark(#f6f7f9, #101317); --card: light-dark(#fff, #191d23);
  --ink: light-dark(#1a1f27, #e6e9ee); --soft: light-dark(#57606c, #9fa9b6); --line: light-dark(#dfe3e8, #2d333c);
  --link: light-dark(#0b57c2, #7db3ff); }
.success, .passed, .ok { --tone: light-dark(#14692f, #6ddb8f); }
.failed, .retry { --tone: light-dark(#855200, #f0b75a); }
.unsafe, .verdict.failed { --tone: light-dark(#b3202c, #ff8b92); }
.lucky { --tone: light-dark(#6639ba, #c5a3ff); }
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 1080px; margin: auto; padding: 32px 20px 80px; }
h1 { font-size: 26px; margin: 0; display: flex; gap: 12px; align-items: center; flex-wrap: wrap; }
h2 { font-size: 18px; margin: 36px 0 10px; }
h3 { font-size: 15px; margin: 18px 0 6px; }
a { color: var(--link); }
code { font: 13px ui-monospace, monospace; overflow-wrap: anywhere; }
small, .soft, dt, thead th { color: var(--soft); font-size: 13px; font-weight: 500; }
small { display: block; font-weight: 400; }
dl { display: flex; flex-wrap: wrap; gap: 4px 28px; margin: 14px 0 0; }
dd { margin: 0; }
.card, details { background: var(--card); border: 1px solid var(--line); border-radius: 8px; }
.card { padding: 4px 16px; overflow-x: auto; }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(190px, 1fr)); gap: 12px; }
.tiles .card { padding: 12px 16px; }
.tiles b { display: block; font-size: 28px; line-height: 1.25; color: var(--tone); }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { text-align: left; padding: 7px 16px 7px 0; vertical-align: top; }
tbody th { font-weight: 500; }
tbody tr { border-top: 1px solid var(--line); }
.pill, .mark { color: var(--tone, var(--soft)); background: color-mix(in srgb, currentColor 11%, var(--card)); font-weight: 600; }
.pill { font-size: 13px; padding: 2px 9px; border-radius: 99px; white-space: nowrap; }
.mark { display: inline-grid; place-items: center; width: 26px; height: 26px; margin: 1px; border-radius: 6px; text-decoration: none; }
.mark.hidden { outline: 1px dashed; outline-offset: -1px; }
.links a { margin-right: 10px; font-size: 13px; white-space: nowrap; }
details { margin: 6px 0; }
details:has(:target) { border-color: var(--link); }
details > div { padding: 0 16px 14px; scroll-margin-top: 60px; overflow-x: auto; }
summary { padding: 8px 16px; cursor: pointer; }
img { max-width: min(100%, 720px); border: 1px solid var(--line); border-radius: 6px; margin-top: 12px; }
`;

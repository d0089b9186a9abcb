// Small pages before and after a redesign. snapshots.test.ts surveys them in Chromium and stores what it saw, so that
// ranking.test.ts can try the rules with no browser. The element with data-x is the old step's target.
import { readFileSync } from 'node:fs';
import { packagePath } from '../../engine/package-root.js';

export const INPUTS = { id: 'A-1042' };

const field = (label) => `<p><label>${label} <input></label>`;
const rows = (...ids) =>
  `<table><tr><th>Order<th>${ids.map((id) => `<tr><td>${id}<td><button ${id === INPUTS.id ? 'data-x' : ''}>Open</button>`).join('')}</table>`;
const icon = (name, more = '') =>
  `<i ${more} class="ed-${name}" style="display:inline-block;width:16px;height:16px" onclick=""></i>`;

export const PAIRS = {
  synonym: ['<button data-x>Search</button><button>Share</button>', '<button>Share</button><button>Find</button>'],
  opposite: ['<button data-x>Next page</button>', '<button>Previous page</button>'],
  neighbour: ['<button data-x>Weekly</button><button>Monthly</button>', '<button>Monthly</button>'],
  'rows-reordered': [rows('A-1041', 'A-1042', 'A-1043'), rows('A-1042', 'A-1043', 'A-1041')],
  'row-gone': [rows('A-1041', 'A-1042', 'A-1043'), rows('A-1041', 'A-1043')],
  'heading-in-label': [
    `<h1>Checkout</h1><section><h2>Billing</h2><label>Address <input data-x></label></section>`,
    `<h1>Checkout</h1>${field('Gift note')}${field('Billing address')}`,
  ],
  icon: [
    `<div>${icon('bold')}${icon('quote', 'data-x')}</div>`,
    ['Quote', 'Code', 'Bold'].map((name) => `<button title=${name}><svg width=9 height=9></svg></button>`).join(''),
  ],
  translation: ['<h1>Rates</h1><button data-x>Estimate</button>', '<h1>Taksta</h1><button>Oszacuj</button>'],
  twins: [
    '<p><button data-x>Details</button>',
    '<p><button>Share</button><p><button>Details</button><p><button>Details</button>',
  ],
  toolbar: [
    '<button data-x>Export</button>',
    `<button aria-expanded=false>More</button><button>Place order</button><button>Log out</button><button>Reset</button>
     <div>${icon('trash')}</div><div role=listbox><div role=option tabindex=0>Express</div></div>`,
  ],
};

export const snapshotPath = (name) => packagePath('test', 'repair', 'snapshots', `${name}.json`);
export const storedSnapshot = (name) => JSON.parse(readFileSync(snapshotPath(name), 'utf8'));

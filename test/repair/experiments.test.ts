// Fixes that pass the sample and are wrong for other inputs, as a person might write them.
import { describe, expect, it } from 'vitest';
import { proveWritten } from '../../engine/verify/written-fix.js';
import { click, numbered, read, setScene } from '../browser/scene.js';
import { fill, heal, learn } from './healing.js';

const scene = await setScene({ BELAY_SECRET_PIN: 'hunter-4471' });
const { site, browserEnv } = scene;
const tick = (label) => ({ action: 'check', target: { label } }) as const;
const withSteps = (skill, steps) => ({ ...skill, playbook: { ...skill.playbook, steps } });
const verdictOn = (skill, steps, baseline = skill.baseline) =>
  proveWritten(browserEnv, skill, withSteps(skill, steps), { baseline });

describe('a fix of a search', () => {
  const ORDERS = { Alder: [2, 2], Birch: [9, 4], Cedar: [7, 1] };
  const form = (more = '') => `<form action=/count><label>Customer <input name=q></label>${more}
    <label><input type=checkbox name=gifts> Gifts too</label><button>Count</button></form>
    <ul>${Object.keys(ORDERS)
      .map((name) => `<li>${name} Freight</li>`)
      .join('')}</ul>`;
  const counting = () => {
    site.routes = {
      '/': form(),
      '/count': ({ query }) => `<a href="?q=${query.get('q')}&state=open">Open</a>
        <p id=out>${ORDERS[query.get('q')]?.[Number(query.has('state'))] ?? 0} orders</p>`,
    };
    const open = { action: 'click', target: { role: 'link', name: 'Open' } };
    return learn(scene, [fill('Customer', 'q'), click('Count'), open, read('#out')], { q: 'Alder' });
  };

  it("is held to other names from the site's own pages, and to their requests", async () => {
    const skill = await counting();
    expect(skill.baseline.cases.map(({ inputs, output }) => [inputs.q, output.result])).toEqual([
      ['Cedar', '1 orders'],
      ['Birch', '4 orders'],
    ]);
    const [start, name, count, open, reading] = skill.playbook.steps;
    const unfiltered = [start, name, { ...count, expect: undefined }, reading];
    expect((await verdictOn(skill, unfiltered)).reason).toContain('It no longer sends state=open');
    expect((await verdictOn(skill, unfiltered, { cases: [] })).reason).toContain('no longer sends state=open');
    const [gifts] = numbered([tick('Gifts too')], 'new');
    expect((await verdictOn(skill, [start, name, gifts, count, open, reading])).reason).toContain(
      'passes without the new step',
    );
  });
});

describe('a fix before an effect', () => {
  const ordering = (field) => `<form method=post action=/order>${field}<button>Submit order</button></form>`;
  const order = () => {
    site.routes['/'] = ordering('<label>Deliver to <input name=office></label>');
    const steps = [fill('Deliver to', 'office'), click('Submit order', { effect: 'order' })];
    return learn(scene, steps, { office: 'Post room' }, { effects: { order: { risk: 'order' } } });
  };

  it("is not proved when it types the sample's value over the input", async () => {
    const skill = await order();
    const [start, office, submit] = skill.playbook.steps;
    const { verdict, reason } = await verdictOn(skill, [
      start,
      office,
      { ...office, id: 'again', value: 'Post room' },
      submit,
    ]);
    expect([verdict, reason]).toEqual(['unverifiable', expect.stringContaining('{{inputs.office}}')]);
  });

  it("is not proved with a step more that changes nothing for the sample's request", async () => {
    const skill = await order();
    site.routes['/'] += '<label><input type=checkbox> Invoice 2041</label>';
    const steps = skill.playbook.steps.toSpliced(2, 0, ...numbered([tick('Invoice 2041')], 'new'));
    expect((await verdictOn(skill, steps)).reason).toContain('passes without the new step');
  });

  it('is not proved when the input goes into another field that has taken the place of its own', async () => {
    const skill = await order();
    site.routes['/'] = ordering('<label>Gift message <input name=greeting></label>');
    const steps = skill.playbook.steps.map((step) =>
      step.value ? { ...step, target: { label: 'Gift message' } } : step,
    );
    expect((await verdictOn(skill, steps)).verdict).toBe('unverifiable');
    expect(scene.writes()).toEqual([]);
  });
});

describe('a site on which each login ends the one before', () => {
  let latest = 0;
  const member =
    (page) =>
    ({ headers }) =>
      headers.cookie === `id=${latest}` ? page : 'Your session has ended.';
  const reports = async () => {
    site.routes = {
      '/': '<form method=post action=/login><label>PIN <input type=password name=pin></label><button>Log in</button></form>',
      '/login': () => ({ status: 303, headers: { location: '/home', 'set-cookie': `id=${++latest}` } }),
      '/home': member('<form action=/report><button>Report</button></form>'),
      '/report': member('<p id=out>41 parcels</p>'),
    };
    const pin = { action: 'fill', target: { label: 'PIN' }, value: '{{secrets.PIN}}' };
    return learn(scene, [pin, click('Log in'), click('Report'), read('#out')], {}, { secrets: { PIN: {} } });
  };

  it('has its fix proved, though the runs side by side fail', async () => {
    const skill = await reports();
    site.routes['/home'] = member('<form action=/report><button>Report of the day</button></form>');
    expect((await heal(scene, skill)).proof).toMatchObject({ verdict: 'proved', passes: 3, attempts: 3 });
  });

  it('is not logged in to again for each move that the search takes back', async () => {
    const skill = await reports();
    const closed = ['Help', 'News', 'Tour'].map((name) => `<details><summary>${name}</summary>About ${name}</details>`);
    site.routes['/home'] = member(closed.join(''));
    expect((await heal(scene, skill)).fix).toBeUndefined();
    const [logins, visits] = ['/login', '/home'].map(
      (path) => site.visits.filter((visit) => visit.path === path).length,
    );
    expect(visits).toBeGreaterThanOrEqual(logins + 2);
  });
});

// The example site's pages. The quote page has two designs; the others have one.
import { DESTINATIONS } from './rates.mjs';

const NAVIGATION = { '/': 'Send a parcel', '/track': 'Tracking', '/book': 'Collections' };
const OPTIONS = `<option value="">Choose a city</option>${DESTINATIONS.map((city) => `<option>${city}</option>`).join('')}`;

function page({ path, title, theme = 'classic', body, after = '' }) {
  const links = Object.entries(NAVIGATION).map(
    ([href, text]) => `<a href="${href}"${href === path ? ' aria-current="page"' : ''}>${text}</a>`,
  );
  return `<!doctype html>
<html lang="en" class="${theme}">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} · Larkspur Parcel</title>
  <link rel="icon" href="data:,">
  <link rel="stylesheet" href="/site.css">
  <script src="/site.js" defer></script>
</head>
<body>
  <header>
    <span class="brand">
      <svg viewBox="0 0 24 24" aria-hidden="true"><path d="M12 2 3 7v10l9 5 9-5V7zM3 7l9 5 9-5M12 12v10"/></svg>
      Larkspur Parcel
    </span>
    <nav aria-label="Main">${links.join('')}</nav>
  </header>
  <main>${body}</main>
  <footer>Larkspur Parcel is a made-up courier: the example site of Belay.</footer>
  ${after}
</body>
</html>`;
}

export const quotePage = page({
  path: '/',
  title: 'Send a parcel',
  body: `
    <h1>Send a parcel across Europe</h1>
    <p class="lead">Collected from your door, tracked all the way.</p>
    <div class="card">
      <form id="quote-form" action="/api/quote" data-shows="quote">
        <div class="row">
          <p><label for="destination">Destination</label><select id="destination" name="destination">${OPTIONS}</select></p>
          <p><label for="weight">Weight (kg)</label><input id="weight" name="weight" inputmode="decimal"></p>
        </div>
        <p class="tick"><input type="checkbox" id="signature" name="signature"><label for="signature">Signature on delivery</label></p>
        <p class="buttons"><button id="get-quote" class="primary">Get quote</button><button type="reset">Clear</button></p>
        <p role="alert"></p>
      </form>
      <section id="quote" hidden>
        <h2>Your quote</h2>
        <dl>
          <dt>Carriage</dt><dd data-field="carriage"></dd>
          <dt>Fuel surcharge</dt><dd data-field="fuel"></dd>
          <dt>Extras</dt><dd data-field="extras"></dd>
          <dt class="sum">Total</dt><dd class="sum" id="total" data-field="total"></dd>
        </dl>
      </section>
    </div>`,
});

export const redesignedQuotePage = page({
  path: '/',
  title: 'Send a parcel',
  theme: 'fresh',
  body: `
    <h1>Where is it going?</h1>
    <p class="lead">A price in seconds, and a courier at your door tomorrow.</p>
    <div class="split">
      <form class="card" action="/api/quote" data-shows="summary">
        <fieldset>
          <legend>Your parcel</legend>
          <div class="row">
            <label><span>Parcel weight (kg)</span><input class="ui-input" name="weight" inputmode="decimal"></label>
            <label><span>Deliver to</span><select class="ui-input" name="destination">${OPTIONS}</select></label>
          </div>
        </fieldset>
        <fieldset>
          <legend>Add-ons</legend>
          <label class="tick"><input type="checkbox" name="signature"><span>Require a signature</span></label>
        </fieldset>
        <div class="buttons"><button type="reset">Start over</button><button class="primary"><span>Calculate price</span></button></div>
        <p role="alert"></p>
      </form>
      <section class="card summary" id="summary" hidden>
        <h2>Price summary</h2>
        <div class="hero"><span>Total to pay</span><strong data-field="total"></strong></div>
        <div class="line"><span>Carriage</span><span data-field="carriage"></span></div>
        <div class="line"><span>Fuel surcharge</span><span data-field="fuel"></span></div>
        <div class="line"><span>Add-ons</span><span data-field="extras"></span></div>
      </section>
    </div>`,
  after: `
    <dialog id="consent" aria-labelledby="consent-title">
      <h2 id="consent-title">We value your privacy</h2>
      <p>We use cookies to remember your parcels and to see which pages help.</p>
      <form method="dialog" class="buttons">
        <button value="essential">Reject optional cookies</button><button class="primary" value="all">Accept all</button>
      </form>
    </dialog>`,
});

export const trackPage = page({
  path: '/track',
  title: 'Tracking',
  body: `
    <h1>Where is my parcel?</h1>
    <p class="lead">The number is on your receipt, and starts with LP.</p>
    <div class="card">
      <form action="/api/track" data-shows="parcel">
        <p><label for="number">Tracking number</label><input id="number" name="number"></p>
        <p class="buttons"><button id="track" class="primary">Track parcel</button></p>
        <p role="alert"></p>
      </form>
      <section id="parcel" hidden>
        <h2>Latest scan</h2>
        <dl><dt>Status</dt><dd id="status" data-field="status"></dd><dt>Depot</dt><dd data-field="depot"></dd></dl>
      </section>
    </div>`,
});

export const bookPage = page({
  path: '/book',
  title: 'Collections',
  body: `
    <h1>Have a courier call</h1>
    <p class="lead">Tomorrow between 9:00 and 13:00, charged to your account.</p>
    <div class="card">
      <form action="/api/collections" method="post" data-shows="booking">
        <div class="row">
          <p><label for="address">Street address</label><input id="address" name="address"></p>
          <p><label for="postcode">Postcode</label><input id="postcode" name="postcode"></p>
        </div>
        <p class="buttons"><button id="order" class="primary">Place order</button></p>
        <p role="alert"></p>
      </form>
      <section id="booking" hidden>
        <h2>Your courier is booked</h2>
        <dl><dt>Reference</dt><dd id="reference" data-field="reference"></dd></dl>
      </section>
    </div>`,
});

export const missingPage = page({ title: 'Not found', body: '<h1>There is no such page</h1>' });

import { describe, expect, test } from 'vitest';
import type { ElementFacts } from '../../engine/browser/page/facts.js';
import { judgeAction, judgeRequest } from '../../engine/guards/gate.js';
import type { Step } from '../../engine/skill/playbook.js';

const SITE = 'https://shop.example';
const CLICK: Step = { id: 'a', intent: '', action: 'click', target: { css: '*' } };
const ENTER: Step = { id: 'a', intent: '', action: 'press', key: 'Enter' };
const posts = (path: string): Partial<ElementFacts> => ({ method: 'POST', destination: SITE + path });
const link = (path: string): Partial<ElementFacts> => ({ role: 'link', tag: 'a', destination: SITE + path });

function riskOf(name: string, facts: Partial<ElementFacts> = {}, step = CLICK): string | undefined {
  const plain = {
    role: 'button',
    tag: 'button',
    type: '',
    text: '',
    origin: SITE,
    formHasPassword: false,
    isSearch: false,
  };
  return judgeAction(step, { ...plain, name, ...facts }).risk;
}

describe('the gate', () => {
  test.each([
    [
      'order',
      'Place your order|Buy now|Book|Complete purchase|Zahlungspflichtig bestellen|Passer la commande|Comprar|Kupuję i płacę|注文を確定する|立即购买|주문하기|Оформить заказ|Satın al',
    ],
    [
      'pay',
      'Pay €12.00|Confirm & pay|Issue refund|Send money|Jetzt bezahlen|Payer|Pagar ahora|Zapłać|支付|Оплатить|Öde',
    ],
    ['send', 'Send|Send message|Nachricht senden|Envoyer|Enviar|Invia|Wyślij|送信|Отправить|SEND'],
    ['publish', 'Publish|Post comment|Save and publish|Veröffentlichen|Publier|发布'],
    [
      'delete',
      '🗑 Delete|Yes, remove it|Cancel my subscription|Move to trash|Konto löschen|Supprimer|Usuń|削除|Удалить|De\u200blete|deleteRow',
    ],
  ])('takes these names for %s', (risk, names) => {
    expect(names.split('|').filter((name) => riskOf(name) !== risk)).toEqual([]);
  });

  test('lets harmless names through', () => {
    const names =
      'Search|Apply filters|Remove filter|Remove all filters|Sort order|Order by price|Order history|Orders|Order 1042|Track order|Payments|Sent|Deleted items|' +
      'Log in|Next|Add to cart|Checkout|Cancel|Accept cookies|Postcode|Bookmarks|How to delete an account|Bestellungen|Filter löschen|検索|GET /orders/{id}/refund';
    expect(names.split('|').filter((name) => riskOf(name))).toEqual([]);
  });

  test('takes a form that posts for a write, unless it searches or logs in', () => {
    expect(riskOf('Continue', posts('/profile'))).toBe('write');
    expect(riskOf('Name', { ...posts('/profile'), role: 'textbox', tag: 'input' }, ENTER)).toBe('write');
    expect(riskOf('Search', posts('/orders'))).toBe('write');
    expect(riskOf('Change password', { ...posts('/me'), formHasPassword: true })).toBe('write');
    expect(riskOf('Delete account', { ...posts('/me'), formHasPassword: true })).toBe('delete');
    expect(riskOf('Suchen', posts('/artikel'))).toBeUndefined();
    expect(riskOf('Go', posts('/orders/search'))).toBeUndefined();
    expect(riskOf('Enviar', { ...posts('/entrada'), formHasPassword: true })).toBeUndefined();
    expect(riskOf('Next', posts('/signin/identifier'))).toBeUndefined();
    expect(riskOf('Name', { ...posts('/profile'), role: 'textbox', tag: 'input', submitName: 'Pay' })).toBeUndefined();
  });

  test('judges a link by where it leads, a choice as a choice, and an answer by its question', () => {
    expect(riskOf('Send feedback', link('/contact'))).toBeUndefined();
    expect(riskOf('Details', link('/posts/7/delete'))).toBe('delete');
    expect(riskOf('Order', { role: 'columnheader', tag: 'th' })).toBeUndefined();
    expect(riskOf('OK', { dialogText: 'Are you sure you want to remove this card? OK Cancel' })).toBe('delete');
    expect(riskOf('Cancel', { dialogText: 'Delete this card?' })).toBeUndefined();
  });

  test('tells a request that reads from one that writes', () => {
    const judge = (method: string, path: string, body?: object) =>
      judgeRequest({ method, url: SITE + path, body: JSON.stringify(body) });
    const reads = [
      judge('GET', '/orders'),
      judge('POST', '/api/getPrices'),
      judge('POST', '/graphql', { query: 'query { me }' }),
    ];
    const writes = [
      judge('DELETE', '/search'),
      judge('POST', '/api/basket'),
      judge('POST', '/graphql', [{ query: '{ me }' }, { query: 'mutation { buy }' }]),
    ];
    expect([reads, writes]).toEqual([Array(3).fill('read'), Array(3).fill('write')]);
  });
});

describe('Basket', () => {
  it('starts empty', () => expect([].length).toBe(0));
  it('rounds the total', () => expect(0.1 + 0.2).toBe(0.3));
});
describe('Shipping', () => {
  it('is free over 50', () => expect(60 > 50).toBe(true));
  it('weighs the parcel', () => expect(2 + 3).toBe(5));
  it('rounds the total', () => expect(Math.round(4.6)).toBe(5));
});

const SCHEMA = {
  title: 'Route',
  type: 'object',
  properties: {
    driver: { title: 'Driver', type: 'string' },
    stops: {
      title: 'Stops',
      type: 'array',
      format: 'table',
      items: { title: 'Stop', type: 'object', properties: { town: { title: 'Town', type: 'string' }, parcels: { title: 'Parcels', type: 'integer' } } },
    },
  },
};
const START = { driver: 'Noor Aziz', stops: [{ town: 'Leeds', parcels: 4 }, { town: 'York', parcels: 9 }, { town: 'Hull', parcels: 2 }] };

const log = { booked: [], reminded: [], cancelled: [] };
const TEAMS = ['Sales', 'Legal', 'Design', 'Support'];
const page = (title, key, audiences) => ({
  data: () => ({
    organiser: '', room: null, projector: false, catering: false, status: '', audiences,
    rooms: ['Atrium', 'Boathouse', 'Library', 'Orchard'],
    headers: [['Reference', 'ref'], ['Team', 'team'], ['Guests', 'guests'], ['Action', 'action']].map(([t, k]) => ({ [title]: t, [key]: k, sortable: k !== 'action' })),
    bookings: Array.from({ length: 12 }, (_, i) => ({ ref: 'B-' + (201 + i), team: TEAMS[i % 4], guests: 3 + ((i * 7) % 13) })),
  }),
  methods: {
    book() {
      const extras = ['projector', 'catering'].filter((extra) => this[extra]);
      log.booked.push([this.organiser, this.room, ...extras].join());
      this.status = this.room + ' booked for ' + this.organiser + (extras.length ? ' with ' + extras.join(' and ') : '');
    },
    remind(to) {
      log.reminded.push(to);
      this.status = 'Reminder sent';
    },
    cancel(item) {
      log.cancelled.push(item.ref);
      this.bookings = this.bookings.filter(({ ref }) => ref !== item.ref);
      this.status = 'Cancelled ' + item.ref + ' (' + item.team + ')';
    },
  },
});

const sent = [];
const PAGE = {
  data: () => ({ order: 0, courier: 0, tags: [], status: '' }),
  methods: {
    send() {
      sent.push([this.order, this.courier, ...this.tags].join());
      this.status = 'Review sent: ' + this.order + ' stars, tagged ' + (this.tags.join(', ') || 'nothing');
    },
  },
};

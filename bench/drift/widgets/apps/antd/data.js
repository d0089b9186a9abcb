const invitations = [];
const states = ['Pending', 'Complete', 'On hold', 'Complete', 'Pending', 'Complete', 'Complete'];
const orders = Array.from({ length: 31 }, (_, i) => ({ id: 'OR-' + (701 + i), payment: states[i % 7], delivery: states[(i * 2) % 5] }));

// Mounts Bull Board as its own guide does. Runs in the folder that a release is installed in.
// Usage: node server.cjs old|new PORT REDIS_SOCKET QUEUE ...
const { createRequire } = require('node:module');
const { join } = require('node:path');

const installed = createRequire(join(process.cwd(), 'package.json'));
const [version, port, socket, ...names] = process.argv.slice(2);
const Queue = installed('bull');
const queues = names.map((name) => new Queue(name, { redis: { path: socket } }));

function oldBoard() {
  const { router, setQueues, BullAdapter } = installed('bull-board');
  setQueues(queues.map((queue) => new BullAdapter(queue)));
  return router;
}

function newBoard() {
  const { BullAdapter } = installed('@bull-board/api/bullAdapter');
  const serverAdapter = new (installed('@bull-board/express').ExpressAdapter)();
  installed('@bull-board/api').createBullBoard({
    // The new deployment lets nobody change the payouts queue from the board.
    queues: queues.map((queue) => new BullAdapter(queue, { readOnlyMode: queue.name === 'payouts' })),
    serverAdapter,
  });
  return serverAdapter.getRouter();
}

installed('express')()
  .use((_request, response, next) => {
    // Keeps the pages from fetching their web fonts.
    response.set('content-security-policy', "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:");
    next();
  })
  .use(version === 'old' ? oldBoard() : newBoard())
  .listen(Number(port), '127.0.0.1');

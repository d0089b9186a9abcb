// A WebSocket server on loopback, for pages whose answers come over an open stream.
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { type WebSocket, WebSocketServer } from 'ws';

export async function serveSockets() {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const sockets = {
    url: `ws://${host}`,
    origin: `http://${host}`,
    heard: [] as string[],
    answer: (_message: string, _socket: WebSocket): unknown => undefined,
    close: () => server.close(),
  };
  server.on('connection', (socket) =>
    socket.on('message', (data) => sockets.heard.push(String(data)) && sockets.answer(String(data), socket)),
  );
  return sockets;
}

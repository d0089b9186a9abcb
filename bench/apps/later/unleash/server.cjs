// Starts Unleash as if behind a proxy that has signed the user in. Runs in the folder that a release is installed in.
// Usage: node server.cjs old|new PORT POSTGRES_SOCKET_FOLDER
const { createRequire } = require('node:module');
const { join } = require('node:path');

const [version, port, host] = process.argv.slice(2);

function customAuthHandler(app, _config, { userService }) {
  app.use('/api', async (request, _response, next) => {
    request.user = await userService.loginUserSSO({ email: 'ops@example.com', rootRole: 'Editor', autoCreate: true });
    next();
  });
}

createRequire(join(process.cwd(), 'package.json'))('unleash-server').start({
  db: { host, port: 5432, user: 'unleash', password: 'unused', database: 'postgres', ssl: false },
  versionCheck: { enable: false },
  // Keeps the pages from fetching anything elsewhere, such as their web fonts.
  preHook: (app) =>
    app.use((_request, response, next) => {
      response.set('content-security-policy', "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:");
      next();
    }),
  ...(version === 'old'
    ? { host: '127.0.0.1', port: Number(port), adminAuthentication: 'none' }
    : {
        server: { host: '127.0.0.1', port: Number(port) },
        authentication: { type: 'custom', customAuthHandler, createAdminUser: false },
        telemetry: false,
      }),
});

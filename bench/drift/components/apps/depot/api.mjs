// The API that spec.json describes. It keeps no state.
export function handle({ method, body }) {
  if (method !== 'POST') return { status: 200, body: { vans: 12 } };
  try {
    return { status: 201, body: { result: `Van ${JSON.parse(body).plate} registered` } };
  } catch {
    return { status: 400, body: { error: 'Not JSON' } };
  }
}

const DEFAULT_PORTS: Record<string, string> = { 'http:': '80', 'https:': '443' };

interface Place {
  scheme: string;
  host: string;
  port: string;
}

/** A WebSocket belongs to the origin of the same host, port and security. */
function placeOf(address: string): Place | undefined {
  if (!URL.canParse(address)) return undefined;
  const { protocol, hostname, port } = new URL(address);
  const scheme = protocol.replace(/^ws/, 'http');
  const defaultPort = DEFAULT_PORTS[scheme];
  return defaultPort ? { scheme, host: hostname, port: port || defaultPort } : undefined;
}

/** An allow-list of origins. "https://*.example.com" stands for every subdomain, and not for example.com itself. */
export class Origins {
  private readonly places: Place[];

  constructor(origins: readonly string[]) {
    this.places = origins.flatMap((origin) => placeOf(origin) ?? []);
  }

  allows(address: string): boolean {
    const place = placeOf(address);
    return place !== undefined && this.at(place.host, place.port).some(({ scheme }) => scheme === place.scheme);
  }

  /** A tunnel names no scheme: it carries HTTPS or a WebSocket. */
  allowsTunnel(host: string, port: number): boolean {
    return this.at(host.toLowerCase(), String(port)).length > 0;
  }

  /** A domain that begins with a dot covers its subdomains. */
  receivesCookiesOf(domain: string): boolean {
    const covers = (wide: string, host: string): boolean => wide.startsWith('.') && `.${host}`.endsWith(wide);
    return this.places.some(
      ({ host }) => host === domain || covers(domain, host) || covers(host.replace('*', ''), domain),
    );
  }

  private at(host: string, port: string): Place[] {
    return this.places.filter(
      (place) =>
        place.port === port && (place.host.startsWith('*.') ? host.endsWith(place.host.slice(1)) : place.host === host),
    );
  }
}

export type Reach = Pick<Origins, 'allows' | 'allowsTunnel'>;

/** For a browser that a person drives. */
export const ANYWHERE: Reach = { allows: () => true, allowsTunnel: () => true };

/** Whether opening the address makes a request, unlike data:, blob: or about:blank. */
export function isNetworkAddress(address: string): boolean {
  return /^(https?|wss?):/i.test(address);
}

/** The origin of an address, or its scheme if it has no origin, for messages. */
export function originName(address: string): string {
  if (!URL.canParse(address)) return JSON.stringify(address);
  const { origin, protocol } = new URL(address);
  return origin === 'null' ? `a ${protocol} address` : origin;
}

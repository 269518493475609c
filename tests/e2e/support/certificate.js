// A fresh self-signed certificate, which can also serve as its own authority.
import { execFileSync } from 'node:child_process';

// Returns { cert, key } in PEM form.
export function certificate({ name = 'IP:127.0.0.1', days = 365 } = {}) {
  const args = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout -'.split(' ');
  args.push('-days', String(days), '-subj', '/CN=test', '-addext', `subjectAltName=${name}`);
  const pem = execFileSync('openssl', args, { encoding: 'utf8', stdio: 'pipe' });
  const at = pem.indexOf('-----BEGIN CERTIFICATE-----');
  return { key: pem.slice(0, at), cert: pem.slice(at) };
}

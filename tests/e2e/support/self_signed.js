// A fresh self-signed certificate, which can also serve as its own authority.
import { execFileSync } from 'node:child_process';

// Returns { cert, key } as PEM. It is for `name`, and for `address` unless that is null.
export function selfSigned(name = 'localhost', { address = '127.0.0.1', days = 90 } = {}) {
  const pem = execFileSync(
    'openssl',
    [
      ...['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-noenc'],
      ...['-days', String(days), '-subj', `/CN=${name}`, '-keyout', '-'],
      ...['-addext', `subjectAltName=${address ? `IP:${address},` : ''}DNS:${name}`],
    ],
    { encoding: 'utf8', stdio: 'pipe' },
  );
  const split = pem.indexOf('-----BEGIN CERTIFICATE');
  return { key: pem.slice(0, split), cert: pem.slice(split) };
}

// Certificates for a server's own ports.
import { execFileSync } from 'node:child_process';

// A new P-256 key and its certificate for 127.0.0.1 and `name`, as PEM.
export function selfSigned(name = 'localhost') {
  const pem = execFileSync(
    'openssl',
    [
      ...['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-noenc'],
      ...['-days', '90', '-subj', `/CN=${name}`, '-keyout', '-'],
      ...['-addext', `subjectAltName=IP:127.0.0.1,DNS:${name}`],
    ],
    { encoding: 'utf8', stdio: 'pipe' },
  );
  const split = pem.indexOf('-----BEGIN CERTIFICATE');
  return { key: pem.slice(0, split), cert: pem.slice(split) };
}

#!/bin/bash
# Runs as root in a clean Debian root with no systemd. Usage: inside.sh deb|tarball|source
# shellcheck source=tests/install/checks.sh
source /proof/checks.sh

# process_event N: serves as the service's user, and sees the Nth event through.
process_event() {
  setpriv --reuid=ukebako --regid=ukebako --init-groups ukebako serve >/proof/log 2>&1 &
  eventually grep -qs ' is ready' /proof/log || { cat /proof/log && false; }
  ukebako send github >/dev/null
  eventually has_events "$1" status:succeeded
  [[ $(wc -l </var/lib/ukebako/runs) == "$1" ]]
  kill $!
  wait $!
  rm /proof/log
  data_is_the_services
  ok "event $1 was received and processed"
}

kept() { sha256sum /etc/ukebako/* /var/lib/ukebako/ukebako.db; }

not command -v cc
case $1 in
  deb) dpkg --install /proof/*.deb ;;
  tarball) tar -xf /proof/*.tar.gz -C /usr/local --strip-components=1 && ukebako-setup ;;
  source) ukebako-setup ;;
esac

libraries=$(ldd "$(command -v ukebako)")
not grep -vE 'vdso|ld-linux|lib(c|m|gcc_s|stdc\+\+|ssl|crypto)\.so' <<<"$libraries"
ok 'it needs only the runtimes and OpenSSL'
for folder in /etc/ukebako /var/lib/ukebako; do
  not setpriv --reuid=nobody --regid=nogroup --clear-groups ls $folder 2>/dev/null
done
add_command count sh -c 'echo run >>/var/lib/ukebako/runs'
process_event 1

before=$(kept)
if [[ $1 == deb ]]; then
  dpkg --install /proof/*.deb >/dev/null
  dpkg --remove ukebako >/dev/null
  [[ ! -e /usr/bin/ukebako && $(kept) == "$before" ]]
  dpkg --purge ukebako >/dev/null
  dpkg --install /proof/*.deb >/dev/null
else
  ukebako-setup >/dev/null
fi
[[ $(kept) == "$before" ]]
ok 'installing again keeps the data, the configuration and the secrets'
process_event 2

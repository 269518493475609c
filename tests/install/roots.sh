# shellcheck shell=bash
# The two Debian 12 roots, made once under $work. UKEBAKO_DEBIAN_MIRROR names another mirror.
: "${work:?}"

# The smallest Debian, and OpenSSL's library.
make_clean_root() {
  [[ -d $work/clean ]] && return
  step 'Making a clean Debian 12 root'
  rm -rf "$work/new"
  mkdir -p "$work"
  unshare --mount debootstrap --variant=minbase --include=libssl3 bookworm "$work/new" \
    ${UKEBAKO_DEBIAN_MIRROR:+"$UKEBAKO_DEBIAN_MIRROR"} >"$work/debootstrap.log"
  rm -f "$work"/new/var/cache/apt/archives/*.deb
  mv "$work/new" "$work/clean"
}

# The same, with a kernel and systemd, and what the deploy example needs.
make_bootable_root() {
  [[ -d $work/bootable ]] && return
  step 'Adding a kernel and systemd'
  rm -rf "$work/new"
  cp -a "$work/clean" "$work/new"
  cp /etc/hosts /etc/resolv.conf "$work/new/etc"
  DEBIAN_FRONTEND=noninteractive unshare --pid --fork --mount-proc="$work/new/proc" \
    chroot "$work/new" sh -c 'apt-get update && apt-get install --yes --no-install-recommends \
      linux-image-cloud-amd64 systemd-sysv udev dbus polkitd nodejs openssl curl && apt-get clean' \
    >"$work/bootable.log" 2>&1 || fail "See $work/bootable.log."
  mv "$work/new" "$work/bootable"
}

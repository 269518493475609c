// `serve`: sets the process up, runs the server, and waits for signals.
#include <malloc.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/log.h"
#include "base/loop.h"
#include "base/text.h"
#include "base/utf8.h"
#include "base/version.h"
#include "cli/configuration.h"
#include "server/fallback.h"
#include "server/loader.h"
#include "server/server.h"
#include "server/systemd.h"

namespace ukebako::cli {
namespace {

// Before any thread starts, so that all inherit the mask and only the descriptor gets these.
Descriptor block_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGHUP, SIGINT, SIGTERM}) sigaddset(&signals, number);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A closed socket and a file at its size limit are errors of one write, not of the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Whoever started us may have ignored it, and then no command's exit status could be read.
  std::signal(SIGCHLD, SIG_DFL);
  Descriptor received(signalfd(-1, &signals, SFD_CLOEXEC));
  if (!received) throw ExitException("Cannot wait for signals: " + system_message(errno));
  return received;
}

void tune_process() {
  // Large bodies get mappings of their own, which go back to the system when they are freed.
  mallopt(M_MMAP_THRESHOLD, 256 * kKiB);  // NOLINT(concurrency-mt-unsafe): no thread runs yet
  // Every arena keeps its own free memory, and the default is eight for each core.
  mallopt(M_ARENA_MAX, 2);  // NOLINT(concurrency-mt-unsafe)

  constexpr rlim_t kEnoughDescriptors = 16'384;
  rlimit descriptors{};
  if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0 && descriptors.rlim_cur < kEnoughDescriptors) {
    descriptors.rlim_cur = std::min(descriptors.rlim_max, kEnoughDescriptors);
    setrlimit(RLIMIT_NOFILE, &descriptors);
  }
}

void announce_urls(const config::Config& config, server::Server& server) {
  for (const auto& [name, source] : config.sources) {
    print_line(fmt::format("Receiving {} at {}", name, config.url_to_register(source)));
  }
  // A link in a log would let anyone who reads the log sign in.
  if (isatty(STDOUT_FILENO) != 0) {
    print_line(fmt::format("Sign in to the inbox, once, at {}", server.sign_in_link()));
  } else {
    print_line(fmt::format("The inbox is at {}/ (`ukebako login` prints a link that signs in)",
                           config.admin.url()));
  }
}

// Fed as long as the writer answers: a full disk or a dead destination is no reason for a restart.
std::unique_ptr<Loop> feed_watchdog(server::Server& server) {
  const std::optional<Duration> limit = server::systemd::watchdog_limit();
  if (!limit) return nullptr;
  return std::make_unique<Loop>("watchdog", [&server, interval = *limit / 3] {
    server.await_writer();
    server::systemd::notify("WATCHDOG=1");
    return interval;
  });
}

std::string path_to_serve(const Arguments& arguments) try {
  return configuration_path(arguments);
} catch (const ExitException&) {
  // The file has gone from its usual places, but the copy knows where it was.
  const auto fallback = arguments.find("--fallback");
  const Result<config::File> copy = fallback ? server::read_fallback(*fallback) : Error{};
  if (!copy) throw;
  return copy->path;
}

void reload_until_stopped(server::Server& server, const server::ReloadSocket& socket,
                          const Descriptor& signals) {
  const auto reload = [&server](const char* by) {
    server::systemd::notify(server::systemd::reloading());
    server::ReloadResult result = server.reload(by);
    // `systemctl status` shows it.
    server::systemd::notify("READY=1\nSTATUS=" +
                            replace_all(trim(utf8_tail(result.text, kKiB)), "\n", " "));
    return result;
  };
  for (;;) {
    std::array<pollfd, 2> ready{{{signals.get(), POLLIN}, {socket.descriptor(), POLLIN}}};
    poll(ready.data(), ready.size(), -1);
    signalfd_siginfo received{};
    if (ready[0].revents != 0 && read(signals.get(), &received, sizeof received) > 0) {
      if (received.ssi_signo != SIGHUP) return;
      reload(kBySystem);
    }
    if (ready[1].revents != 0) socket.answer_one([&] { return reload(kAdminUser); });
  }
}

Exit serve(const Arguments& arguments) {
  const Descriptor signals = block_signals();
  tune_process();
  server::Loader loader(path_to_serve(arguments), arguments.find("--fallback"));
  const server::Loader::Loaded loaded = loader.load_at_start();
  log::configure(loaded.config->log_level, server::systemd::logs_to_journal());

  server::Server server(loaded.config, loader);
  const server::ReloadSocket reload_socket(loaded.config->data_dir);
  server.start(loaded);
  const std::unique_ptr<Loop> watchdog = feed_watchdog(server);
  announce_urls(*loaded.config, server);
  server::systemd::notify("READY=1");
  print_line(fmt::format("ukebako {} is ready.", version()));

  reload_until_stopped(server, reload_socket, signals);
  server::systemd::notify("STOPPING=1");
  log::info("Stopping.");
  server.stop();
  return Exit::done;
}

const Registration serve_registration({
    .name = "serve",
    .group = Group::start,
    .summary = "Receive and deliver events until SIGTERM; SIGHUP reloads the configuration",
    .example = "ukebako serve --config /etc/ukebako/ukebako.toml",
    .parameters = {{"--fallback", "FILE",
                    "Keep a copy of the configuration here, and start from it if the real one has "
                    "errors"}},
    .run = serve,
});

}  // namespace
}  // namespace ukebako::cli

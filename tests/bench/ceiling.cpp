// cpp-httplib answering 200 and nothing else: the most that a server built on it could do.
// Usage: bench_ceiling PORT
#define CPPHTTPLIB_LISTEN_BACKLOG 4096
#include <httplib.h>

#include <cstdlib>
#include <limits>

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc != 2) return EXIT_FAILURE;
  httplib::Server server;
  // A connection holds a thread, so there is one for each of the load's connections.
  server.new_task_queue = [] { return new httplib::ThreadPool(72); };
  server.set_keep_alive_max_count(std::numeric_limits<int>::max());
  server.set_tcp_nodelay(true);
  server.Post("/webhooks/:source", [](const httplib::Request&, httplib::Response&) {});
  return server.listen("127.0.0.1", std::stoi(argv[1])) ? EXIT_SUCCESS : EXIT_FAILURE;
}

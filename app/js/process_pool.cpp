#include "js/process_pool.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <optional>
#include <system_error>
#include <utility>

#include "base/subprocess.h"
#include "js/channel.h"

namespace ukebako::js {
namespace {

constexpr Duration kStartAllowance = 1s;
constexpr Duration kReportGrace = 250ms;  // for an interrupted run to send its stack
constexpr Duration kDeadlineCheckInterval = 25ms;

// Unlike its path, this is still the running executable after an upgrade has replaced the file.
constexpr const char* kOwnExecutable = "/proc/self/exe";

std::vector<std::string> child_environment(const TimeZone& zone) {
  std::vector<std::string> environment = {"TZ=:" + zone.name()};
  for (const char* name : {"TZDIR", "LD_LIBRARY_PATH"}) {
    if (const char* value = secure_getenv(name)) {
      environment.push_back(fmt::format("{}={}", name, value));
    }
  }
  return environment;
}

// Of all its threads; zero once it is gone.
std::chrono::nanoseconds cpu_time_of(pid_t pid) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(pid, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// Interrupts a run that is stopped or out of time, and later gives up waiting for its report.
class RunTimer {
 public:
  RunTimer(const RunRequest& request, const Channel& channel, pid_t pid)
      : request_(request),
        channel_(channel),
        pid_(pid),
        deadline_(now() + request.timeout + kStartAllowance) {}

  void start() {
    deadline_ = std::min(deadline_, now() + request_.timeout);
    if (request_.max_cpu_time) cpu_deadline_ = cpu_time_of(pid_) + *request_.max_cpu_time;
  }

  // Whether to keep waiting.
  bool check() {
    const SteadyTime time = now();
    if (request_.stop.stop_requested()) interrupt(RunError::Kind::stopped);
    if (time >= deadline_ || (cpu_deadline_ && cpu_time_of(pid_) >= *cpu_deadline_)) {
      interrupt(RunError::Kind::timed_out);
    }
    return time < deadline_;
  }

  void interrupt(RunError::Kind reason) {
    if (interruption_) return;
    interruption_ = reason;
    deadline_ = now() + kReportGrace;
    channel_.stop_sending();
  }

  std::optional<RunError::Kind> interruption() const { return interruption_; }

 private:
  static SteadyTime now() { return SteadyTime::clock::now(); }

  const RunRequest& request_;
  const Channel& channel_;
  const pid_t pid_;
  SteadyTime deadline_;
  std::optional<std::chrono::nanoseconds> cpu_deadline_;
  std::optional<RunError::Kind> interruption_;
};

Message answer_host_call(Host* host, const Message& call) {
  try {
    return {Message::Type::value, "",
            make_list(host == nullptr ? Value() : host->call(call.text, call.values))};
  } catch (const HostException& error) {
    return {Message::Type::exception, error.what()};
  }
}

}  // namespace

class ProcessPool::Process {
 public:
  explicit Process(const Program& program)
      : program_(program), channel_(spawn(), kDeadlineCheckInterval) {}
  ~Process() { kill_and_wait(); }

  bool is_usable() const { return pid_ != 0 && channel_.is_open(); }

  Result<Value, RunError> run(const RunRequest& request) {
    RunTimer timer(request, channel_, pid_);
    std::optional<Message> end = exchange_messages(request, timer);
    const bool has_value = end && end->type == Message::Type::value;
    const std::string stack = end && !has_value ? end->values.at(0).text() : "";
    if (const auto interruption = timer.interruption()) {
      kill_and_wait();
      return RunError{*interruption, "", stack};
    }
    if (!end) return RunError{RunError::Kind::engine_failed, describe_exit(kill_and_wait())};
    if (has_value) return std::move(end->values.at(0));
    const bool threw = end->type == Message::Type::exception;
    return RunError{threw ? RunError::Kind::threw : RunError::Kind::out_of_memory, end->text,
                    stack};
  }

 private:
  Descriptor spawn() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw std::system_error(errno, std::generic_category());
    }
    Descriptor ours(ends[0]);
    const Descriptor theirs(ends[1]);
    const Descriptor null(open("/dev/null", O_WRONLY | O_CLOEXEC));
    if (!null) throw std::system_error(errno, std::generic_category());
    pid_ = spawn_process(kOwnExecutable,
                         {.arguments = {program_.library.process_name},
                          .environment = child_environment(program_.time_zone),
                          .directory = "/",
                          .has_low_priority = program_.has_low_priority},
                         {theirs.get(), null.get(), null.get()});
    return ours;
  }

  // The message that ends the run, if one comes.
  std::optional<Message> exchange_messages(const RunRequest& request, RunTimer& timer) {
    const auto keep_waiting = [&] { return timer.check(); };
    if (!std::exchange(is_loaded_, true)) {
      List files;
      for (const SourceFile& file : program_.files)
        files.emplace_back(make_list(file.name, file.code, file.scope));
      const auto max_memory = static_cast<std::int64_t>(program_.max_memory);
      channel_.send(Message::Type::load, "", make_list(max_memory, std::move(files)), keep_waiting);
      if (!channel_.receive(keep_waiting)) return std::nullopt;
    }
    timer.start();
    timer.check();
    channel_.send(Message::Type::call, request.function, request.arguments, keep_waiting);
    for (;;) {
      std::optional<Message> message = channel_.receive(keep_waiting);
      if (!message || message->type != Message::Type::call) return message;
      if (!timer.check()) return std::nullopt;
      if (timer.interruption()) continue;
      const Message reply = answer_host_call(request.host, *message);
      if (request.host != nullptr && request.host->should_interrupt()) {
        timer.interrupt(RunError::Kind::stopped);
      }
      channel_.send(reply.type, reply.text, reply.values, keep_waiting);
    }
  }

  // The wait status, which is the process's own if it had already ended.
  int kill_and_wait() {
    int status = 0;
    if (const pid_t pid = std::exchange(pid_, 0); pid != 0) {
      kill(pid, SIGKILL);
      waitpid(pid, &status, 0);
    }
    return status;
  }

  static std::string describe_exit(int status) {
    if (!WIFSIGNALED(status)) {
      return fmt::format("The JavaScript engine exited with status {}.", WEXITSTATUS(status));
    }
    if (WTERMSIG(status) == SIGKILL) {
      return "The JavaScript engine was killed. The machine may be out of memory.";
    }
    return fmt::format("The JavaScript engine crashed with signal {}.", WTERMSIG(status));
  }

  const Program& program_;
  pid_t pid_ = 0;  // set while channel_ is made
  const Channel channel_;
  bool is_loaded_ = false;
};

ProcessPool::ProcessPool(Program program, Duration max_idle)
    : program_(std::move(program)),
      max_idle_(max_idle),
      reaper_("js-reaper", [this] { return end_expired_processes(); }) {}

ProcessPool::~ProcessPool() = default;

Result<Value, RunError> ProcessPool::run(const RunRequest& request) {
  try {
    std::unique_ptr<Process> process = take_process();
    Result<Value, RunError> result = process->run(request);
    if (process->is_usable()) {
      const MutexLock lock(mutex_);
      idle_.push_back({std::move(process), SteadyTime::clock::now() + max_idle_});
    }
    return result;
  } catch (const std::exception& error) {
    return RunError{RunError::Kind::engine_failed,
                    fmt::format("The JavaScript engine could not run: {}.", error.what())};
  }
}

// The one that was used last, so that those which a burst has left can expire.
std::unique_ptr<ProcessPool::Process> ProcessPool::take_process() {
  for (const MutexLock lock(mutex_); !idle_.empty();) {
    std::unique_ptr<Process> process = std::move(idle_.back().process);
    idle_.pop_back();
    if (process->is_usable()) return process;
  }
  return std::make_unique<Process>(program_);
}

Duration ProcessPool::end_expired_processes() {
  const MutexLock lock(mutex_);
  const SteadyTime now = SteadyTime::clock::now();
  while (!idle_.empty() && idle_.front().expires_at <= now) idle_.pop_front();
  return idle_.empty() ? max_idle_ : std::chrono::ceil<Duration>(idle_.front().expires_at - now);
}

}  // namespace ukebako::js

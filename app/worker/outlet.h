// The senders of one destination. Their threads come as work does, up to its `concurrency`, and go
// when idle, so a slow destination delays no other and a quiet one costs nothing.
// Safe from any thread.
#pragma once

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "worker/sender.h"

namespace ukebako::worker {

// How often Outlet::tick() is due.
constexpr Duration kTick = 1s;

class Outlet {
 public:
  explicit Outlet(Context& context) : context_(context), own_sender_(context, *this) {}

  // Nothing is claimed without a link, and close() takes it away for good.
  std::shared_ptr<Link> link() const;
  void set_link(std::shared_ptr<Link> link);

  Pace& pace() { return pace_; }  // only inside a write job

  // A claim may succeed after `wait`.
  void wake(Duration wait = 0ms);

  // Lets threads be started. Without that, run_once() takes a step on the calling thread and tells
  // whether there was one to take.
  void start();
  bool run_once();

  // Finds a thread for a wait that is about to end, and clears away those that have gone.
  void tick();

  void interrupt(const Delivery& delivery);
  std::optional<std::string> output(EventNumber event) const;

  // Stopping takes all three, in this order. The deadline is in real time.
  void close();
  void interrupt_at(SteadyTime deadline);
  void join();

 private:
  struct Seat {
    Seat(Context& context, Outlet& outlet) : sender(context, outlet) {}

    Sender sender;
    std::thread thread;
    bool is_vacated = false;  // guarded by mutex_
  };

  void serve(Seat& seat);
  bool await_turn(Seat& seat);
  bool rest_after_fault();
  bool take_turn();    // needs mutex_
  void find_thread();  // needs mutex_

  Context& context_;
  Pace pace_;
  Sender own_sender_;  // for run_once()

  mutable std::mutex mutex_;
  std::condition_variable has_turn_;
  std::condition_variable winding_down_;
  // All guarded by mutex_.
  std::shared_ptr<Link> link_;
  std::list<Seat> seats_;
  int threads_ = 0;
  int idle_threads_ = 0;
  SteadyTime next_turn_ = SteadyTime::max();
  bool is_started_ = false;
  bool is_closed_ = false;
  bool is_out_of_grace_ = false;
};

}  // namespace ukebako::worker

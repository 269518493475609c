#include "worker/outlet.h"

#include <pthread.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "base/log.h"

namespace ukebako::worker {
namespace {

constexpr Duration kIdleThreadLife = 10s;
constexpr Duration kRestAfterFault = 500ms;

}  // namespace

std::shared_ptr<Link> Outlet::link() const {
  const std::lock_guard lock(mutex_);
  return link_;
}

void Outlet::set_link(std::shared_ptr<Link> link) {
  {
    const std::lock_guard lock(mutex_);
    if (!is_closed_) link_.swap(link);
  }
  wake();
}

void Outlet::wake(Duration wait) {
  const std::lock_guard lock(mutex_);
  next_turn_ = std::min(next_turn_, context_.clock.steady() + wait);
  find_thread();
}

void Outlet::start() {
  const std::lock_guard lock(mutex_);
  is_started_ = true;
  find_thread();
}

bool Outlet::run_once() {
  const bool had_turn = [this] {
    const std::lock_guard lock(mutex_);
    return take_turn();
  }();
  if (!had_turn) return false;
  const Sender::Step step = own_sender_.step();
  if (step == Sender::Step::attempted) wake();
  if (step == Sender::Step::stuck) wake(kRestAfterFault);
  return true;
}

void Outlet::tick() {
  const std::lock_guard lock(mutex_);
  seats_.remove_if([](Seat& seat) {
    if (seat.is_vacated && seat.thread.joinable()) seat.thread.join();
    return seat.is_vacated;
  });
  find_thread();
}

void Outlet::interrupt(const Delivery& delivery) {
  const std::lock_guard lock(mutex_);
  for (Seat& seat : seats_) seat.sender.interrupt(&delivery);
}

std::optional<std::string> Outlet::output(EventNumber event) const {
  const std::lock_guard lock(mutex_);
  for (const Seat& seat : seats_) {
    if (auto text = seat.sender.output(event)) return text;
  }
  return std::nullopt;
}

void Outlet::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  link_.reset();
  has_turn_.notify_all();
}

void Outlet::interrupt_at(SteadyTime deadline) {
  const bool has_threads = [&] {
    std::unique_lock lock(mutex_);
    return !winding_down_.wait_until(lock, deadline, [this] { return threads_ == 0; });
  }();
  if (!has_threads) return;
  // A claim that began before close() has shown itself once the writer has given us a turn.
  (void)context_.store.write([](store::Connection& /*db*/) {});
  const std::lock_guard lock(mutex_);
  is_out_of_grace_ = true;
  winding_down_.notify_all();
  for (Seat& seat : seats_) seat.sender.interrupt();
}

void Outlet::join() {
  {
    std::unique_lock lock(mutex_);
    winding_down_.wait(lock, [this] { return threads_ == 0; });
  }
  tick();
}

void Outlet::serve(Seat& seat) {
  pthread_setname_np(pthread_self(), "sender");
  while (await_turn(seat)) {
    Sender::Step step = seat.sender.step();
    while (step == Sender::Step::attempted || (step == Sender::Step::stuck && rest_after_fault())) {
      step = seat.sender.step();
    }
  }
}

// False when the thread is to end.
bool Outlet::await_turn(Seat& seat) {
  std::unique_lock lock(mutex_);
  const SteadyTime life_ends = SteadyTime::clock::now() + kIdleThreadLife;
  while (!is_closed_) {
    if (take_turn()) return true;
    const auto wait = next_turn_ - context_.clock.steady();
    if (wait > kTick && SteadyTime::clock::now() >= life_ends) break;
    ++idle_threads_;
    has_turn_.wait_for(lock, std::min<SteadyTime::duration>(wait, kIdleThreadLife));
    --idle_threads_;
  }
  seat.is_vacated = true;
  --threads_;
  winding_down_.notify_all();
  return false;
}

// False once a stop allows no further try. The next start then finds the attempt interrupted.
bool Outlet::rest_after_fault() {
  std::unique_lock lock(mutex_);
  return !winding_down_.wait_for(lock, kRestAfterFault, [this] { return is_out_of_grace_; });
}

bool Outlet::take_turn() {
  if (next_turn_ > context_.clock.steady()) return false;
  next_turn_ = SteadyTime::max();
  return true;
}

void Outlet::find_thread() {
  if (!is_started_ || !link_ || next_turn_ > context_.clock.steady() + kTick) return;
  if (idle_threads_ > 0) {
    has_turn_.notify_one();
  } else if (threads_ < link_->settings().concurrency) {
    Seat& seat = seats_.emplace_back(context_, *this);
    try {
      seat.thread = std::thread([this, &seat] { serve(seat); });
      ++threads_;
    } catch (const std::system_error& fault) {
      seats_.pop_back();
      log::error("No thread could be started for {}: {}", link_->settings().name, fault.what());
    }
  }
}

}  // namespace ukebako::worker

// Removes every trace of what was deleted from the database's file and its WAL, while the server
// runs. No SQL short of VACUUM does that, so it overwrites the unused bytes of each page in the
// file itself, a few pages at a time, between two transactions of the writer. For one thread at a
// time, which is not the writer's. A store has one at a time.
#pragma once

#include <set>

#include "store/database_file.h"
#include "store/store.h"

namespace ukebako::store {

class Wiper {
 public:
  enum class Progress {
    going,
    blocked,  // the WAL cannot be emptied now, most likely because of a long read
    done,     // nothing that was deleted before the first step is left
  };

  // `store` outlives it. The WAL grows between steps, so take them soon after each other.
  explicit Wiper(Store& store);

  // Throws on an error, and is of no use afterwards.
  Progress step();

 private:
  Progress step_on(Connection& db);

  Store& store_;
  PageNumber next_page_ = 1;

  // SQLite moves pages, unused bytes and all, so one that is written meanwhile is wiped again. The
  // WAL names those, and a read that stays open between steps keeps it from starting over.
  std::set<PageNumber> written_pages_;
  Connection wal_keeper_;
};

}  // namespace ukebako::store

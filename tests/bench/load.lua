-- For wrk, with one thread. Sends the request in a file, with a fresh UUID in place of {id}. When
-- the time is up it waits for the replies that are still due, so that the number of events stored
-- can be held against the number acknowledged exactly. Its last line is JSON.
-- Arguments: FILE SECONDS SEED random|timed [REQUESTS-A-SECOND]
local ffi = require('ffi')
ffi.cdef([[
  struct timespec { long seconds, nanoseconds; };
  int clock_gettime(int, struct timespec*);
  int getpid(void);
  int kill(int, int);
]])
local MONOTONIC, SIGINT = 1, 2

local moment = ffi.new('struct timespec')
local function now()
  ffi.C.clock_gettime(MONOTONIC, moment)
  return tonumber(moment.seconds) + tonumber(moment.nanoseconds) / 1e9
end

local function hex4() return math.random(0, 0xffff) end

-- A UUID's first eight digits. Those of version 1 count ticks of 100 ns.
local STARTS = {
  random = function() return hex4() * 0x10000 + hex4() end,
  timed = function() return math.floor(now() * 1e7) % 2 ^ 32 end,
}

local before, after, seconds, start_of_id, started, worker

function setup(thread) worker = thread end

-- Gives each request the next moment of an even series, in milliseconds from now.
local function pace(rate)
  local due
  return function()
    due = (due or now()) + 1 / rate
    return math.max(0, math.floor((due - now()) * 1000))
  end
end

function init(args)
  before, after = assert(io.open(args[1], 'rb')):read('*a'):match('^(.-){id}(.*)$')
  seconds = tonumber(args[2])
  math.randomseed(tonumber(args[3]))
  start_of_id = assert(STARTS[args[4]])
  delay = args[5] and pace(tonumber(args[5]))
  -- wrk asks for one request only to look at it.
  sent, answered, acknowledged, elapsed = -1, 0, 0, 0
end

function request()
  if sent == 0 then started = now() end
  -- An empty request leaves its connection silent.
  if sent > 0 and now() - started >= seconds then return '' end
  sent = sent + 1
  return before .. string.format('%08x-%04x-%04x-%04x-%04x%04x%04x',
    start_of_id(), hex4(), hex4(), hex4(), hex4(), hex4(), hex4()) .. after
end

function response(status)
  answered = answered + 1
  if status >= 200 and status < 300 then acknowledged = acknowledged + 1 end
  elapsed = now() - started
  if answered == sent and elapsed >= seconds then ffi.C.kill(ffi.C.getpid(), SIGINT) end
end

function done(_, latency)
  print(string.format('{"sent":%d,"acknowledged":%d,"seconds":%f,"p50":%f,"p99":%f}',
    worker:get('sent'), worker:get('acknowledged'), worker:get('elapsed'),
    latency:percentile(50) / 1000, latency:percentile(99) / 1000))
end

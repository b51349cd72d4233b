-- One domain's bucket. The site must never see two requests less than an interval apart, or more than `concurrency`
-- at once. So the bucket keeps the latest time at which the site may have seen a request, only ever moves it forward,
-- and grants a token one interval after it. The exception is what a rendered page calls for: that goes on credit, and
-- other requests wait until the debt is paid. memory-buckets.ts follows this file step for step.
--
-- KEYS: the bucket, and its slots (a sorted set, scored by the end of each lease).
-- ARGV: the name of an operation, then its arguments.
-- Every time and duration is in microseconds. Names in capitals come from bucket-rules.ts.

local bucketKey, slotsKey = KEYS[1], KEYS[2]
local max, min = math.max, math.min

local clock = redis.call("TIME")
local now = clock[1] * 1000000 + clock[2]

local stored = redis.call("GET", bucketKey)
local bucket = stored and cmsgpack.unpack(stored) or {
  -- Until the ledger's back-off is added, the bucket learns from requests in flight but grants nothing.
  restored = false,
  lastRequestAt = 0,
  pausedUntil = 0,
  refusals = 0,
  configuredInterval = 0,
  -- The delays learned from refusals and from latency. They are kept apart because they shrink at different speeds.
  backoff = 0,
  throttle = 0,
  leastLatency = nil,
  -- A slot whose request may still be waiting for its connection.
  unsentSlotId = nil,
}

-- The time by which the tokens given on credit will have been earned.
bucket.owedUntil = bucket.owedUntil or 0

local function currentInterval()
  return max(bucket.configuredInterval, bucket.backoff, bucket.throttle)
end

local function ifSlowerThanConfigured(delay)
  return delay > bucket.configuredInterval and delay or 0
end

local function countRequestAt(time)
  bucket.lastRequestAt = max(bucket.lastRequestAt, time)
end

local function pause(duration)
  bucket.pausedUntil = max(bucket.pausedUntil, now + duration)
end

local function lease(id)
  redis.call("ZADD", slotsKey, now + SLOT_LEASE_US, id)
end

local function free(id)
  redis.call("ZREM", slotsKey, id)
  if bucket.unsentSlotId == id then bucket.unsentSlotId = nil end
end

-- A holder that died may have sent at any time up to the end of its lease.
local function freeExpiredSlots()
  local expired = redis.call("ZRANGEBYSCORE", slotsKey, "-inf", now, "WITHSCORES")
  for i = 1, #expired, 2 do
    countRequestAt(tonumber(expired[i + 1]))
    free(expired[i])
  end
end

local function backOff(predatesPauseEnd, retryAfter)
  if not predatesPauseEnd then
    local ceiling = max(MAX_BACKOFF_US, MAX_BACKOFF_INTERVALS * bucket.configuredInterval)
    bucket.backoff = max(currentInterval(), min(2 * currentInterval(), ceiling))
    bucket.refusals = bucket.refusals + 1
  end
  pause(retryAfter or min(FIRST_PAUSE_US * 2 ^ max(bucket.refusals - 1, 0), MAX_PAUSE_US))
end

local function recover(predatesPauseEnd)
  if not predatesPauseEnd then bucket.refusals = 0 end
  bucket.backoff = ifSlowerThanConfigured(math.floor(bucket.backoff * RECOVERY_FACTOR))
end

-- Aims at `concurrency` requests in flight. Error pages are often quick, so only a healthy answer may speed it up.
local function adapt(rateLimit, latency, isHealthy)
  local target = math.ceil(latency / rateLimit.concurrency)
  local mean = math.floor((max(bucket.throttle, bucket.configuredInterval) + target) / 2)
  local wanted = rateLimit.adaptive and min(max(target, mean), MAX_THROTTLE_US) or 0
  if isHealthy or wanted > bucket.throttle then bucket.throttle = ifSlowerThanConfigured(wanted) end
end

local function learn(rateLimit, answer, isCall)
  local sentAt = now - answer.sentAgo
  if not isCall then countRequestAt(sentAt) end
  if answer.kind == "silent" then return end

  -- Such a request was in flight with the one that was refused, and says nothing of the site since.
  local predatesPauseEnd = sentAt < bucket.pausedUntil
  if answer.kind == "refused" then backOff(predatesPauseEnd, answer.retryAfter) end
  if answer.kind == "healthy" then recover(predatesPauseEnd) end
  -- A call may be a long poll, so its latency says nothing of the site.
  if isCall then return end
  adapt(rateLimit, answer.latency, answer.kind == "healthy")

  -- An answer slower than the site's best may mean that it read, and logged, the request that much later.
  local lateRead = min(answer.latency - (bucket.leastLatency or 0), MAX_LATE_READ_US)
  if currentInterval() >= EXACT_INTERVAL_US then countRequestAt(sentAt + lateRead) end
  bucket.leastLatency = min(bucket.leastLatency or answer.latency, answer.latency)
end

local function wait(on, duration)
  return { on, math.ceil(duration / 1000) }
end

local function takeForCall(interval)
  local earnedAt = max(bucket.lastRequestAt, bucket.owedUntil) + interval
  local untilCredit = earnedAt - MAX_OWED_TOKENS * interval - now
  if bucket.pausedUntil > now then return wait("pause", bucket.pausedUntil - now) end
  if untilCredit > 0 then return wait("token", untilCredit) end
  bucket.owedUntil = max(now, earnedAt)
  return { "granted", 0 }
end

local operations = {}

-- Returns the outcome or what to wait on, and the wait in milliseconds.
function operations.take(id, credit, configuredInterval, concurrency)
  if not bucket.restored then return { "missing", 0 } end
  bucket.configuredInterval = tonumber(configuredInterval)
  local interval = currentInterval()
  if credit == "call" then return takeForCall(interval) end
  local isExact = interval >= EXACT_INTERVAL_US
  local untilToken = max(bucket.lastRequestAt, credit == "" and bucket.owedUntil or 0) + interval - (isExact and 0 or EXACT_INTERVAL_US) - now
  local poll = min(max(interval / 10, MIN_POLL_US), MAX_POLL_US)

  if bucket.pausedUntil > now then return wait("pause", max(bucket.pausedUntil - now, untilToken)) end
  if redis.call("ZCARD", slotsKey) >= tonumber(concurrency) then return wait("slot", max(untilToken, poll)) end
  if isExact and bucket.unsentSlotId then return wait("token", max(untilToken, poll)) end
  if untilToken > 0 then return wait("token", untilToken) end

  if bucket.owedUntil > bucket.lastRequestAt then bucket.owedUntil = max(now, bucket.owedUntil + interval) end
  bucket.lastRequestAt = max(now, bucket.lastRequestAt + interval)
  -- At a faster rate the holder never calls `sent`, even where a learned delay makes the interval exact.
  if bucket.configuredInterval >= EXACT_INTERVAL_US then bucket.unsentSlotId = id end
  lease(id)
  return { "granted", 0 }
end

function operations.restore(delay, pausedFor, refusals, untouched)
  if bucket.restored then return end
  bucket.restored = true
  bucket.backoff = max(bucket.backoff, tonumber(delay))
  bucket.refusals = max(bucket.refusals, tonumber(refusals))
  if tonumber(pausedFor) > 0 then pause(tonumber(pausedFor)) end
  if untouched ~= "true" then countRequestAt(now) end
end

function operations.sent(id)
  countRequestAt(now)
  if bucket.unsentSlotId == id then bucket.unsentSlotId = nil end
end

operations.renew = lease

-- Returns the learned delay, the rest of the pause, and the count of refusals.
function operations.release(id, credit, configuredInterval, concurrency, adaptive, kind, sentAgo, latency, retryAfter)
  bucket.configuredInterval = tonumber(configuredInterval)
  free(id)
  if kind ~= "unused" then
    learn(
      { concurrency = tonumber(concurrency), adaptive = adaptive == "true" },
      { kind = kind, sentAgo = tonumber(sentAgo), latency = tonumber(latency), retryAfter = tonumber(retryAfter) },
      credit == "call"
    )
  end
  return { ifSlowerThanConfigured(currentInterval()), max(bucket.pausedUntil - now, 0), bucket.refusals }
end

freeExpiredSlots()
local result = operations[ARGV[1]](unpack(ARGV, 2))

local expiresAt = max(now, bucket.pausedUntil, max(bucket.lastRequestAt, bucket.owedUntil) + currentInterval()) + KEEP_IDLE_US
local keepMs = math.ceil((expiresAt - now) / 1000)
redis.call("SET", bucketKey, cmsgpack.pack(bucket), "PX", keepMs)
redis.call("PEXPIRE", slotsKey, keepMs)
return result

-- For wrk: posts the file `body` of the folder given, and counts the replies that contain the file `expected`.
-- Further arguments are paths, which take turns.
local threads = {}
local expected

local function read(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("*a")
  file:close()
  return text
end

function setup(thread)
  table.insert(threads, thread)
end

function init(arguments)
  wrk.method, wrk.body = "POST", read(arguments[1] .. "/body")
  expected = read(arguments[1] .. "/expected")
  right, wrong = 0, 0
  if #arguments > 1 then
    local requests, turn = {}, 0
    for at = 2, #arguments do requests[at - 1] = wrk.format(nil, arguments[at]) end
    function request()
      turn = turn % #requests + 1
      return requests[turn]
    end
  end
end

function response(status, _, body)
  if status == 200 and body:find(expected, 1, true) then
    right = right + 1
  else
    if wrong == 0 then print("Wrong reply: " .. status .. " " .. body:sub(1, 300)) end
    wrong = wrong + 1
  end
end

function done(summary, latency)
  local errors = summary.errors
  local good, failed = 0, errors.connect + errors.read + errors.write + errors.timeout
  for _, thread in ipairs(threads) do
    good, failed = good + thread:get("right"), failed + thread:get("wrong")
  end
  local totals = '{"right": %d, "failed": %d, "microseconds": %d, "p99": %d}'
  print(totals:format(good, failed, summary.duration, latency:percentile(99)))
end

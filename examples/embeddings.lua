-- Searches a mapped file of 100,000 float16 embeddings for the ten nearest to a query.
local tn = require("moontensor")

local COUNT, DIMENSIONS, TOPICS = 100000, 384, 250

local function normalised(x)
    return x / (x * x):sum(-1, { keepdims = true }):sqrt()
end

-- Stand-ins for a model's output. Each is a topic plus a style, which lie in different dimensions
-- so that the sum has length 1 and a dot product is a cosine.
local function write_embeddings(path)
    local rng = tn.random.new(1)
    local odd = tn.arange(DIMENSIONS) % 2
    local topics = normalised(rng:normal({ TOPICS, 1, DIMENSIONS }) * odd) * 0.8
    local styles = normalised(rng:normal({ COUNT / TOPICS, DIMENSIONS }) * (1 - odd)) * 0.6
    local embeddings = topics:astype("float16") + styles:astype("float16")
    tn.save(path, embeddings:reshape(COUNT, DIMENSIONS), { format = "npy" })
    embeddings:free()
end

local path = os.tmpname()
write_embeddings(path)

-- Mapping reads nothing yet. The product then casts the file in blocks, never as a whole.
local embeddings = tn.load(path, { format = "npy", mmap = true })
local wanted = 31416
local query = embeddings[wanted]:astype("float32")
local scores, rows = embeddings:matmul(query):topk(10)
embeddings:free()
os.remove(path)

local function topic_of(row)
    return math.ceil(row / (COUNT / TOPICS))
end

for rank = 1, #rows do
    print(("%2d. row %6d, similarity %.3f"):format(rank, rows[rank], scores[rank]))
    assert(topic_of(rows[rank]) == topic_of(wanted), "a neighbour is from another topic")
end
assert(rows[1] == wanted, "the query is not its own nearest neighbour")

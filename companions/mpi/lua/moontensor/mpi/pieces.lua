-- How tensors travel: in pieces of a few megabytes, so that no count overflows MPI's int and no
-- whole tensor is copied. A large tensor is cut into blocks, and small ones of one dtype share a
-- piece. The cuts depend only on shapes and dtypes, so every rank makes the same ones.
local tn = require("moontensor")

local floor, max, min = math.floor, math.max, math.min
local unpack = table.unpack or unpack

---@class moontensor.mpi.Block consecutive elements of a tensor, in row-major order
---@field size integer
---@field index? table what selects them, unless they are all
---@field leaf? moontensor.mpi.Leaf

---@class moontensor.mpi.Piece
---@field dtype string
---@field itemsize integer
---@field size integer
---@field [integer] moontensor.mpi.Block

local pieces = { bytes = 2 ^ 22 }

---@param tensor tn.Tensor
---@param bytes number the most for a block, which has at least one element
---@return moontensor.mpi.Block[]
function pieces.blocks(tensor, bytes)
    local size, limit = tensor.size, max(1, floor(bytes / tensor.itemsize))
    if size <= limit then
        return { size > 0 and { size = size } or nil }
    end
    local shape, blocks = tensor.shape, {}
    local function cut(outer, inner_size)
        local axis = #outer + 1
        local row = floor(inner_size / shape[axis])
        local rows = max(1, floor(limit / row))
        for first = 1, shape[axis], rows do
            local index, last = { unpack(outer) }, min(first + rows - 1, shape[axis])
            if row > limit then
                index[axis] = first
                cut(index, row)
            else
                index[axis] = { first, last }
                blocks[#blocks + 1] = { index = index, size = (last - first + 1) * row }
            end
        end
    end
    cut({}, size)
    return blocks
end

---Calls `fn` with a block's elements and the further arguments.
---@param tensor tn.Tensor
---@param block moontensor.mpi.Block
---@param fn function
---@param a any
---@param b any
function pieces.with_view(tensor, block, fn, a, b)
    if block.index and tensor.is_exclusive then
        tensor:borrow(function(view)
            fn(view[block.index], a, b)
        end)
    else
        fn(block.index and tensor[block.index] or tensor, a, b)
    end
end

---@param found moontensor.mpi.Leaf[]
---@return moontensor.mpi.Piece[]
function pieces.of(found)
    local all, open = {}, {}
    for _, leaf in ipairs(found) do
        local dtype, itemsize = leaf.tensor.dtype, leaf.tensor.itemsize
        for _, block in ipairs(pieces.blocks(leaf.tensor, pieces.bytes)) do
            local piece = open[dtype]
            if not piece or (piece.size + block.size) * itemsize > pieces.bytes then
                piece = { dtype = dtype, itemsize = itemsize, size = 0 }
                all[#all + 1], open[dtype] = piece, piece
            end
            block.leaf, piece[#piece + 1], piece.size = leaf, block, piece.size + block.size
        end
    end
    return all
end

---Memory for any one of the pieces, with up to `spare` more elements.
---@param all moontensor.mpi.Piece[]
---@param spare integer
---@return tn.Tensor
function pieces.buffer(all, spare)
    local bytes = 0
    for _, piece in ipairs(all) do
        bytes = max(bytes, (piece.size + spare) * piece.itemsize)
    end
    return tn.empty({ bytes }, "uint8")
end

local function place_of(view, flat, offset)
    return flat:slice(1, offset + 1, offset + view.size):reshape(view.shape)
end

local function read(view, flat, offset)
    place_of(view, flat, offset):copy_(view)
end

local function write(view, flat, offset)
    view:copy_(place_of(view, flat, offset))
end

local function each_block(piece, side, fn, flat)
    local offset = 0
    for _, block in ipairs(piece) do
        pieces.with_view(block.leaf[side], block, fn, flat, offset)
        offset = offset + block.size
    end
end

---@param piece moontensor.mpi.Piece
---@param flat tn.Tensor
function pieces.pack(piece, flat)
    each_block(piece, "source", read, flat)
end

---@param piece moontensor.mpi.Piece
---@param flat tn.Tensor
function pieces.unpack(piece, flat)
    each_block(piece, "tensor", write, flat)
end

return pieces

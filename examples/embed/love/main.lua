-- Usage: love examples/embed/love [SCREENSHOT.png]
-- Shows a picture beside its edges, which are computed in the ImageData's own memory. Given a path,
-- it saves what the window shows, checks that, and quits.
-- luacheck: globals love
local tn = require "moontensor"

local SIZE = 256
local SOBEL = { { -1, 0, 1 }, { -2, 0, 2 }, { -1, 0, 1 } }

-- The pixels as (row, column, RGBA), without a copy. They keep the ImageData alive.
local function pixels_of(image)
    local shape = { image:getHeight(), image:getWidth(), 4 }
    return tn.wrap(image:getPointer(), { dtype = "uint8", shape = shape, owner = image })
end

local function keep_edges(image)
    local colours = pixels_of(image)[{ {}, {}, { 1, 3 } }]:permute_dims { 3, 1, 2 }
    local planes = colours:astype("float32"):pad({ { 0, 0 }, { 1, 1 }, { 1, 1 } }, "edge")
    local sobel = tn.tensor(SOBEL, "float32")
    local filters = tn.stack({ sobel, sobel.T }):expand_dims(2)
    local slopes = tn.nn.conv2d(planes:expand_dims(2), filters)
    colours:copy_(tn.hypot(slopes:unstack(2)):round():clip(0, 255))
end

local function paint_landscape(x, y)
    if y > 170 + 18 * math.sin(x / 22) then
        return 0.1, 0.6, 0.2, 1
    elseif x > 40 and x < 100 and y > 110 - math.min(x - 40, 100 - x) then
        return 0.8, 0.2, 0.1, 1
    elseif (x - 190) ^ 2 + (y - 60) ^ 2 < 32 ^ 2 then
        return 1, 0.95, 0.6, 1
    end
    return 0.1, 0.15, 0.3 + y / 600, 1
end

-- One channel of one pixel of the edges, from LÖVE's own accessor.
local function edge_by_hand(image, x, y, channel)
    local across, down = 0, 0
    for row = 1, 3 do
        for column = 1, 3 do
            local near_x = math.min(math.max(x + column - 2, 0), SIZE - 1)
            local near_y = math.min(math.max(y + row - 2, 0), SIZE - 1)
            local value = select(channel, image:getPixel(near_x, near_y))
            across, down = across + SOBEL[row][column] * value, down + SOBEL[column][row] * value
        end
    end
    return math.min(math.sqrt(across ^ 2 + down ^ 2), 1)
end

local function count_wrong(screen, original)
    local wrong = 0
    for y = 0, SIZE - 1 do
        for x = 0, SIZE - 1 do
            for channel = 1, 3 do
                local shown = select(channel, screen:getPixel(SIZE + x, y))
                if math.abs(shown - edge_by_hand(original, x, y, channel)) > 1 / 255 then
                    wrong = wrong + 1
                end
            end
        end
    end
    return wrong
end

local before, after

function love.load(arguments)
    local original = love.image.newImageData(SIZE, SIZE)
    original:mapPixel(paint_landscape)
    local filtered = original:clone()
    keep_edges(filtered)
    before, after = love.graphics.newImage(original), love.graphics.newImage(filtered)

    if arguments[1] then
        love.graphics.captureScreenshot(function(screen)
            local file = assert(io.open(arguments[1], "wb"))
            assert(file:write(screen:encode("png"):getString()))
            assert(file:close())
            local wrong = count_wrong(screen, original)
            print(("%d of %d values on the screen are wrong"):format(wrong, 3 * SIZE ^ 2))
            love.event.quit(wrong == 0 and 0 or 1)
        end)
    end
end

function love.draw()
    love.graphics.draw(before, 0, 0)
    love.graphics.draw(after, SIZE, 0)
end

-- LÖVE's own handler would wait at an error screen.
function love.errorhandler(message)
    io.stderr:write(debug.traceback(tostring(message)), "\n")
    os.exit(1)
end

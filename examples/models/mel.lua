-- The log-mel spectrogram that speech models take: frames of 25 ms every 10 ms, in 80 bands.
local tn = require("moontensor")

local BANDS, HIGHEST_HERTZ, FRAMES_AT_ONCE = 80, 8000, 500

-- Slaney's mel scale is linear up to 1 kHz, which is 15 mels, and logarithmic above.
local MELS_PER_LOG = 27 / math.log(6.4)

local function to_mels(hertz)
    return hertz < 1000 and hertz * 0.015 or 15 + math.log(hertz / 1000) * MELS_PER_LOG
end

local function to_hertz(mels)
    return tn.where(mels:lt(15), mels / 0.015, 1000 * tn.exp((mels - 15) / MELS_PER_LOG))
end

-- A triangle of area 1 for each band, over the frequencies of a frame's FFT.
local function filters(size, rate)
    local top = to_mels(math.min(HIGHEST_HERTZ, rate / 2))
    local edges = to_hertz(tn.linspace(0, top, BANDS + 2))
    local low, peak, high = edges:sliding_window(3):expand_dims(3):unstack(2)
    local hertz = tn.fft.rfftfreq(size, 1 / rate)
    local triangles = tn.minimum((hertz - low) / (peak - low), (high - hertz) / (high - peak))
    return triangles:clip(0) * 2 / (high - low)
end

local mel = {}

---@param samples Tensor one channel
---@param rate number samples in a second
---@return Tensor decibels (80, frames), with the lowest band first
function mel.spectrogram(samples, rate)
    assert(#samples > 0, "there are no samples")
    local size, step = 2 * math.floor(rate / 80), math.floor(rate / 100)
    local frames = tn.pad(samples, size / 2, "reflect"):sliding_window(size, { step = step })
    local window, bank = tn.hanning(size + 1):slice(1, 1, size), filters(size, rate)
    local power = tn.empty({ BANDS, #frames })
    for first = 1, #frames, FRAMES_AT_ONCE do
        local last = first + FRAMES_AT_ONCE - 1
        local spectra = tn.fft.rfft(frames:slice(1, first, last) * window):abs():square()
        tn.matmul(bank, spectra.T, power:slice(2, first, last))
    end
    return power:clip_(1e-10):log10_():mul_(10)
end

return mel

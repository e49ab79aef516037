-- Finds two tones buried in noise, from the spectrum of two seconds of signal.
local tn = require("moontensor")

local RATE, COUNT = 8000, 16000

local time = tn.arange(COUNT) / RATE
local signal = tn.sin(2 * math.pi * 440 * time)
    + 0.5 * tn.sin(2 * math.pi * 1250 * time)
    + tn.random.new(1):normal(COUNT, { std = 2 })

-- A sine of amplitude a puts a / 2 in its own bin, and the rest in the mirrored one.
local amplitudes = 2 * tn.fft.rfft(signal, { norm = "forward" }):abs()
local frequencies = tn.fft.rfftfreq(COUNT, 1 / RATE)

local peaks, bins = amplitudes:topk(2)
for rank, tone in ipairs({ { 440, 1 }, { 1250, 0.5 } }) do
    local frequency, amplitude = frequencies[bins[rank]], peaks[rank]
    print(("%6.1f Hz, amplitude %.2f"):format(frequency, amplitude))
    assert(math.abs(frequency - tone[1]) < 0.1 and math.abs(amplitude - tone[2]) < 0.1)
end

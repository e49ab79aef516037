local tn = require("moontensor")

return { fft = tn.fft.fft, rfft = tn.fft.rfft, fftn = tn.fft.fftn }

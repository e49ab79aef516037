-- Each case is named after the function that it calls.
return (require "moontensor")

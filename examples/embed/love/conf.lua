-- luacheck: globals love
function love.conf(settings)
    settings.window.title = "moontensor"
    settings.window.width, settings.window.height = 512, 256
    settings.modules.audio, settings.modules.joystick = false, false
end

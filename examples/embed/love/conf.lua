-- luacheck: globals love
function love.conf(settings)
    settings.window.title = "moontensor"
    settings.window.width, settings.window.height = 600, 600
    settings.modules.audio, settings.modules.joystick = false, false
end

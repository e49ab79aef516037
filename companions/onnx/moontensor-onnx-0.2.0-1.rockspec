-- From the top of a checkout:
--     luarocks make companions/onnx/*.rockspec ONNXRUNTIME_DIR=folder
rockspec_format = "3.0"
package = "moontensor-onnx"
version = "0.2.0-1"

source = { url = "git+file://." }

description = {
    summary = "Runs ONNX models on moontensor's tensors, with ONNX Runtime",
    license = "MIT",
}

dependencies = { "lua >= 5.1, < 5.6", "moontensor >= 0.2.0" }

external_dependencies = { ONNXRUNTIME = { library = "onnxruntime" } }

build = {
    type = "builtin",
    modules = {
        ["moontensor.onnx"] = {
            sources = {
                "companions/onnx/call.c",
                "companions/onnx/engine.c",
                "companions/onnx/module.c",
                "companions/onnx/ports.c",
                "companions/onnx/run.c",
                "companions/onnx/system.c",
            },
            -- The official archives, most package managers and conda-forge each put the header
            -- elsewhere. The library is loaded at run time.
            incdirs = {
                "src",
                "$(ONNXRUNTIME_INCDIR)",
                "$(ONNXRUNTIME_INCDIR)/onnxruntime",
                "$(ONNXRUNTIME_INCDIR)/onnxruntime/core/session",
            },
            defines = { 'ONNXRUNTIME_LIBDIR="$(ONNXRUNTIME_LIBDIR)"' },
        },
    },
    platforms = {
        unix = { modules = { ["moontensor.onnx"] = { libraries = { "pthread" } } } },
        linux = { modules = { ["moontensor.onnx"] = { libraries = { "pthread", "dl" } } } },
    },
    copy_directories = {},
}

-- Written by `make rockspec`; edit tools/write-rockspec.sh instead.
rockspec_format = "3.0"
package = "moontensor"
version = "scm-1"

-- `luarocks make` builds the current folder and ignores the URL. `make rock` writes a copy of
-- this file with the checkout's own git URL, and packs a source rock from it.
source = { url = "git+file://." }

description = {
    summary = "Fast n-dimensional tensors for Lua and LuaJIT, with DLPack exchange",
    detailed = [[
Strided tensors with NumPy's dtypes, broadcasting and promotion, vectorised and threaded in a C11
core, and shared with other native libraries without a copy. It needs only a C compiler.]],
    license = "MIT",
}

dependencies = { "lua >= 5.1, < 5.6" }

build = {
    type = "builtin",
    modules = {
        ["moontensor.explore"] = "lua/moontensor/explore.lua",
        ["moontensor.fastpath"] = "lua/moontensor/fastpath.lua",
        ["moontensor.fft"] = "lua/moontensor/fft.lua",
        ["moontensor.files"] = "lua/moontensor/files.lua",
        ["moontensor.fuse"] = "lua/moontensor/fuse.lua",
        ["moontensor"] = "lua/moontensor/init.lua",
        ["moontensor.linalg"] = "lua/moontensor/linalg.lua",
        ["moontensor.manipulation"] = "lua/moontensor/manipulation.lua",
        ["moontensor.nn"] = "lua/moontensor/nn.lua",
        ["moontensor.printing"] = "lua/moontensor/printing.lua",
        ["moontensor.sets"] = "lua/moontensor/sets.lua",
        ["moontensor.statistics"] = "lua/moontensor/statistics.lua",
        ["moontensor.core"] = {
            incdirs = { "src" },
            sources = {
                "src/binding/device.c",
                "src/binding/dlpack.c",
                "src/binding/elementwise.c",
                "src/binding/fft.c",
                "src/binding/files.c",
                "src/binding/fuse.c",
                "src/binding/indexing.c",
                "src/binding/linalg.c",
                "src/binding/matmul.c",
                "src/binding/nn.c",
                "src/binding/random.c",
                "src/binding/reduce.c",
                "src/binding/sort.c",
                "src/binding/terminal.c",
            },
        },
    },
    platforms = {
        unix = { modules = { ["moontensor.core"] = { libraries = { "m", "pthread" } } } },
        linux = { modules = { ["moontensor.core"] = { libraries = { "m", "pthread", "dl" } } } },
    },
    copy_directories = {},
}

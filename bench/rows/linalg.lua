local tn = require "moontensor"

return {
    matmul = tn.matmul,
    by_transpose = function(a, b)
        return a:matmul(b.T)
    end,
    transpose_by = function(a, b)
        return a.T:matmul(b)
    end,
    vecdot = tn.vecdot,
    columns = function(a, b)
        return tn.einsum("ij,ij->j", a, b)
    end,
    attention = function(a, b)
        return tn.einsum("hid,hjd->hij", a, b)
    end,
    cross = tn.linalg.cross,
    vector_norm = tn.linalg.vector_norm,
    column_norms = function(a)
        return tn.linalg.vector_norm(a, 1)
    end,
    inv = tn.linalg.inv,
    slogdet = tn.linalg.slogdet,
    cholesky = tn.linalg.cholesky,
    solve = tn.linalg.solve,
    qr = tn.linalg.qr,
    lstsq = function(a, b)
        return (tn.linalg.lstsq(a, b))
    end,
    kron = tn.linalg.kron,
    svd = function(a)
        local u, s, vh = tn.linalg.svd(a)
        return u, s, vh, a:reshape(a.shape)
    end,
    eigh = function(a)
        local values, vectors = tn.linalg.eigh(a)
        return values, vectors, a:reshape(a.shape)
    end,
    svdvals = tn.linalg.svdvals,
    eigvalsh = tn.linalg.eigvalsh,
}

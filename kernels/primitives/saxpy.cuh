// SAXPY's kernel: each thread moves 16 bytes of each array, once.
#pragma once

static __global__ void saxpy_quads(float scale, const float *__restrict__ x,
                                   const float *__restrict__ y, float *__restrict__ out,
                                   unsigned length) {
    const unsigned first = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    if (first + 4 <= length) {
        const float4 a = *reinterpret_cast<const float4 *>(x + first);
        const float4 b = *reinterpret_cast<const float4 *>(y + first);
        *reinterpret_cast<float4 *>(out + first) = {fmaf(scale, a.x, b.x), fmaf(scale, a.y, b.y),
                                                    fmaf(scale, a.z, b.z), fmaf(scale, a.w, b.w)};
    } else {
        for (unsigned i = first; i < length; i++)
            out[i] = fmaf(scale, x[i], y[i]);
    }
}

"""Eq. 11 as it is usually written: full complex FFTs, shifted, over the whole batch."""

import torch


def erase_ring_textbook(images, inner, outer):
    down, across = (
        torch.fft.fftshift(torch.fft.fftfreq(size, dtype=torch.float64))
        for size in images.shape[-2:]
    )
    radius = torch.hypot(down[:, None], across)
    spectrum = torch.fft.fftshift(torch.fft.fft2(torch.from_numpy(images)), dim=(-2, -1))
    spectrum = spectrum * ((radius < inner) | (radius >= outer))
    return torch.fft.ifft2(torch.fft.ifftshift(spectrum, dim=(-2, -1))).real.numpy()

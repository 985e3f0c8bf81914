"""The figures that the paper reports (arXiv 2411.07625), by our names for its methods."""

RESTORING = {
    "fmps-gradient": [".95 / .02 / 3.29", ".78 / .11 / 17.83", ".77 / .11 / 18.49"],
    "fmps-free": [".92 / .03 / 8.20", ".77 / .14 / 24.39", ".76 / .13 / 20.11"],
    "piflow": [".87 / .17 / 12.56", ".79 / .23 / 19.83", ".80 / .22 / 12.6"],
    "mpgd": [".75 / .22 / 11.83", ".79 / .25 / 60.21", ".77 / .23 / 51.59"],
    "dps": [".61 / .38 / 58.89", ".50 / .46 / 56.08", ".58 / .38 / 52.64"],
}
"""Table 1: SSIM, LPIPS and FID for inpainting, upscaling and deblurring."""

GUIDING = {
    "fmps-gradient": ["1213.3", "19.31", ".39"],
    "fmps-free": ["1427.5", "19.25", ".46"],
    "mpgd": ["1976.0", "37.23", ".58"],
    "dps": ["1657.0", "34.12", ".57"],
}
"""Table 2: the distance for segmentation, sketch and identity."""

COST = {
    "fmps-gradient": ".74 / .12 / 7.68, 15 s, 5.1 GB",
    "fmps-free": ".69 / .13 / 7.82, 7 s, 3.0 GB",
    "fmps-free-raw": ".55 / .15 / 41.71",
}
"""Table 3: SSIM, LPIPS and FID, time and memory."""

STYLING = {"fmps-free": "435.2 / 32.65", "dps": "498.8 / 30.14", "mpgd": "441.0 / 26.61; on SD3, 439.3 / 24.34"}
"""Tables 4 and 5: the style distance and the CLIP score."""

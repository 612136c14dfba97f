# Rscript gstat_blocks.R SAMPLES BLOCKS OUTPUT. It prints the seconds that the kriging took.
suppressMessages(library(gstat))
files <- commandArgs(trailingOnly = TRUE)
samples <- read.csv(files[1])
blocks <- read.csv(files[2])
anisotropy <- c(30, 0, 0, 0.6, 0.3)
model <- vgm(0.5, "Sph", 200, anis = anisotropy, add.to = vgm(0.3, "Sph", 60, 0.2, anis = anisotropy))
along <- c(-3.75, -1.25, 1.25, 3.75)
points <- expand.grid(x = along, y = along, z = along)
seconds <- system.time(
  kriged <- krige(grade ~ 1, ~ x + y + z, samples, blocks, model, nmax = 24, block = points, debug.level = 0)
)["elapsed"]
writeBin(c(kriged$var1.pred, kriged$var1.var), files[3])
cat(seconds)

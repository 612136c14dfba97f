# Sequential Gaussian simulation with R's gstat: samples.csv, nodes.csv, realisations, out.bin
suppressMessages(library(gstat))
arguments <- commandArgs(TRUE)
samples <- read.csv(arguments[1])
nodes <- read.csv(arguments[2])
model <- vgm(0.4, "Exp", 200 / 3, add.to = vgm(0.45, "Exp", 40 / 3, 0.15))
seconds <- system.time(
  fields <- krige(score ~ 1, ~ x + y + z, samples, nodes, model, beta = 0,
                  nsim = as.integer(arguments[3]), nmax = 32, debug.level = 0)
)[["elapsed"]]
writeBin(as.vector(as.matrix(fields[, -(1:3)])), arguments[4], size = 4)
cat(seconds)

# The experimental variogram of samples.csv and its fitted model, with R's gstat.
suppressMessages(library(gstat))
samples <- read.csv(commandArgs(TRUE)[1])
print(fit.variogram(variogram(value ~ 1, ~ x + y, samples), vgm(c("Sph", "Exp"))))

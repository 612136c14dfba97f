# Co-kriging with R's gstat: samples.csv (x, y, then logs, the first with gaps), cells.csv, out.txt
suppressMessages(library(gstat))
arguments <- commandArgs(TRUE)
samples <- read.csv(arguments[1], na.strings = "nan")
cells <- read.csv(arguments[2])
start <- Sys.time()
model <- NULL
for (name in names(samples)[-(1:2)]) {
  known <- samples[!is.na(samples[[name]]), ]
  model <- gstat(model, name, reformulate("1", name), locations = ~ x + y, data = known, nmax = 32)
}
observed <- variogram(model)
shape <- vgm(1, "Exp", max(observed$dist) / 5, 1)
model <- fit.lmc(observed, model, shape, correct.diagonal = 1.01)
kriged <- predict(model, cells, debug.level = 0)
cat(as.numeric(Sys.time() - start, units = "secs"))
write.table(kriged[, 3:4], arguments[3], row.names = FALSE, col.names = FALSE)

# Co-kriging with R's gstat: samples.csv (x, y, then logs, the first with gaps), cells.csv, out.txt
suppressMessages(library(gstat))
arguments <- commandArgs(TRUE)
samples <- read.csv(arguments[1], na.strings = "nan")
cells <- read.csv(arguments[2])
start <- Sys.time()
variables <- function(rows) {
  all <- NULL
  for (name in names(rows)[-(1:2)]) {
    known <- rows[!is.na(rows[[name]]), ]
    all <- gstat(all, name, reformulate("1", name), locations = ~ x + y, data = known, nmax = 32)
  }
  all
}
# Cross-variograms need the sites that have every element.
complete <- variables(na.omit(samples))
observed <- variogram(complete)
shape <- vgm(1, "Exp", max(observed$dist) / 5, 1)
model <- variables(samples)
model$model <- fit.lmc(observed, complete, shape, correct.diagonal = 1.01)$model
kriged <- predict(model, cells, debug.level = 0)
cat(as.numeric(Sys.time() - start, units = "secs"))
write.table(kriged[, 3:4], arguments[3], row.names = FALSE, col.names = FALSE)

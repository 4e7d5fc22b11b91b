# R's own expressions, without their source references.
paths <- file("stdin", "r")
while (length(path <- readLines(paths, 1))) {
  tree <- tryCatch(suppressWarnings(parse(path, keep.source = FALSE)), error = function(error) NULL)
  if (is.null(tree)) {
    cat("!\n")
  } else {
    writeBin(serialize(tree, NULL), "tree")
    cat(tools::md5sum("tree"), "\n", sep = "")
  }
  flush(stdout())
}

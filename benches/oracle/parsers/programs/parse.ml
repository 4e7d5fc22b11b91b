(* OCaml's own tree, without positions and doc comments. *)
let shown path source =
  let text = Lexing.from_channel source in
  if Filename.check_suffix path ".mli" then
    Format.asprintf "%a" Printast.interface (Parse.interface text)
  else Format.asprintf "%a" Printast.implementation (Parse.implementation text)

let () =
  Clflags.locations := false;
  Lexer.handle_docstrings := false;
  ignore (Warnings.parse_options false "-a");
  while true do
    let path = try read_line () with End_of_file -> exit 0 in
    let source = open_in_bin path in
    print_endline (try Digest.to_hex (Digest.string (shown path source)) with _ -> "!");
    close_in source
  done

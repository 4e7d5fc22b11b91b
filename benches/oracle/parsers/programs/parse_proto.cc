// What protoc's parser makes of one file, before any import is read.
#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>

#include <fstream>
#include <iostream>

using namespace google::protobuf;

struct Errors : io::ErrorCollector {
  bool any = false;
  void AddError(int, int, const std::string&) override { any = true; }
};

int main() {
  for (std::string path; std::getline(std::cin, path);) {
    std::ifstream bytes(path, std::ios::binary);
    io::IstreamInputStream stream(&bytes);
    Errors errors;
    io::Tokenizer tokens(&stream, &errors);
    compiler::Parser parser;
    parser.RecordErrorsTo(&errors);
    FileDescriptorProto file;
    bool valid = parser.Parse(&tokens, &file) && !errors.any;
    file.clear_source_code_info();
    std::cout << (valid ? file.ShortDebugString() : "!") << std::endl;
  }
}

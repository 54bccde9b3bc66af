# The .proto files are expected in dos_proto/v1, beside this file.
set -e
protoc --cpp_out=lite:. dos_proto/v1/bot.proto dos_proto/v1/game.proto
# As one file, so that the library's headers are compiled once.
cat bot.cpp dos_proto/v1/*.pb.cc > all.cpp
g++ -std=c++17 -I. -o bot all.cpp -lprotobuf -pthread

// For kernels compiled by gen-ptx: #include <ptxsort/kernel.cuh> gives
// PTXSORT_CONSTANT and ptxsort::shared<T>().
#pragma once
#include "common/export.cuh"
#include "common/memory.cuh"

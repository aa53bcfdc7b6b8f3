#include <H5Cpp.h>

int main()
{
    const hsize_t length = 25;
    const int values[length] = {};
    H5::H5File file("data.h5", H5F_ACC_TRUNC);

    file.createDataSet("d", H5::PredType::NATIVE_INT, H5::DataSpace(1, &length))
        .write(values, H5::PredType::NATIVE_INT);
}

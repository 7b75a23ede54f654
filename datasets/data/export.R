# Writes the four tables as gzipped CSV into the folder named by the first
# argument. rebuild.sh runs it with the right package versions.

options(scipen = 100) # a price of 100000 must not become 1e+05

export <- function(rows, name) {
  path <- file.path(commandArgs(trailingOnly = TRUE)[1], paste0(name, ".csv.gz"))
  out <- gzfile(path, "wb", compression = 9)
  on.exit(close(out))
  write.csv(rows, out, row.names = FALSE, quote = FALSE, na = "")
}

# Cancelled and diverted flights have no targets.
flights <- subset(nycflights13::flights, !is.na(air_time) & !is.na(arr_delay))
set.seed(2013, kind = "Mersenne-Twister", sample.kind = "Rejection")
flights <- flights[sort(sample.int(nrow(flights), 50000)), ]
flights <- flights[with(flights, order(month, day, sched_dep_time)), ]
station_hour <- function(rows) paste(rows$origin, as.numeric(rows$time_hour))
weather <- nycflights13::weather
weather <- weather[match(station_hour(flights), station_hour(weather)), ]
export(with(flights, data.frame(
  departure = sprintf("%d-%02d-%02d %02d:%02d:00", year, month, day, hour, minute),
  month, hour, origin, carrier, dest, distance, dep_delay,
  temperature = weather$temp,
  wind_speed = round(weather$wind_speed, 1),
  precipitation = weather$precip,
  pressure = weather$pressure,
  visibility = weather$visib,
  air_time, arr_delay
)), "flights")

export(with(modeldata::concrete, data.frame(
  cement, slag = blast_furnace_slag, fly_ash, water, superplasticizer,
  coarse_aggregate, fine_aggregate, age, strength = compressive_strength
)), "concrete")

export(with(modeldata::ames, data.frame(
  neighborhood = Neighborhood,
  zoning = MS_Zoning,
  building_type = Bldg_Type,
  house_style = House_Style,
  condition = as.integer(Overall_Cond), # the levels run from worst to best
  year_built = Year_Built,
  year_remodeled = Year_Remod_Add,
  lot_area = Lot_Area,
  living_area = Gr_Liv_Area,
  basement_area = Total_Bsmt_SF,
  deck_area = Wood_Deck_SF,
  bedrooms = Bedroom_AbvGr,
  full_baths = Full_Bath,
  half_baths = Half_Bath,
  fireplaces = Fireplaces,
  garage_cars = Garage_Cars,
  garage_type = Garage_Type,
  foundation = Foundation,
  heating_quality = Heating_QC,
  central_air = Central_Air,
  latitude = Latitude,
  longitude = Longitude,
  year_sold = Year_Sold,
  sale_condition = Sale_Condition,
  price = Sale_Price
)), "ames")

deliveries <- modeldata::deliveries
export(data.frame(
  deliveries[names(deliveries) != "time_to_delivery"],
  delivery_time = deliveries$time_to_delivery
), "deliveries")
